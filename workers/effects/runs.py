"""Effects that look at runs: this one, its children, or another of the workspace."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from agents.effects import Children, Clock, ReadChildren, ReadClock, ReadRun, ReplayRun, StepFailed
from agents.kinds import KINDS
from agents.machine import Limits
from agents.replay import replay
from datamill.models.results import ReplayResult
from datamill.models.runs import Budget, Run, Step
from store import files, journal, runs
from store.errors import NotFound
from store.paging import Window
from workers.effects.files import run_script
from workers.effects.scope import Scope

STEPS_AT_ONCE = 20


def read_run(effect: ReadRun | ReplayRun, scope: Scope) -> Run:
    try:
        run = scope.services.database.call(runs.get_run, effect.run_id)
    except NotFound:
        run = None
    if not run or run.workspace_id != scope.run.workspace_id:
        raise StepFailed(
            "run_deleted", f"The run {effect.run_id} has been deleted. Start a new one without it."
        )
    return run


def read_children(effect: ReadChildren, scope: Scope) -> Children:
    """Their artifacts become the parent's too, so that its result may hold them."""
    call = scope.services.database.call
    children = call(runs.last_children, scope.run.id)
    hashes = [
        artifact["sha256"] for child in children for artifact in (child.result or {}).get("artifacts", [])
    ]
    call(files.attach_blobs, scope.run.workspace_id, scope.run.id, hashes)
    return Children(runs=children)


def read_clock(effect: ReadClock, scope: Scope) -> Clock:
    run, taken = scope.run, time.monotonic() - scope.started
    budget = Budget(**Limits.of(run)._asdict())
    return Clock(now=datetime.now(UTC), seconds=run.seconds + taken, step_seconds=taken, budget=budget)


def replay_run(effect: ReplayRun, scope: Scope) -> ReplayResult:
    run = read_run(effect, scope)
    stored = scope.services.database.call(runs.get_stored, run.id)
    execute = partial(run_script, scope=scope, files_of=stored.files_of) if effect.execute else None
    steps = _steps(scope, run.id, stored.steps)
    return replay(KINDS[run.kind], steps, (stored.state, stored.state_version), execute)


def _steps(scope: Scope, run_id: UUID, count: int) -> Iterator[Step]:
    """The first `count` steps only, since the run may still be moving."""
    for done in range(0, count, STEPS_AT_ONCE):
        scope.lease.check()
        window = Window(min(STEPS_AT_ONCE, count - done), done)
        yield from scope.services.database.call(journal.list_steps, run_id, window).items
