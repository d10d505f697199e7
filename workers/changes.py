"""Each way that a run can move, as the change to commit."""

from typing import Any, Protocol
from uuid import UUID

from agents.kinds import KINDS
from agents.machine import Kind, Limits, Spawn
from datamill.models.events import RunFinished, RunNeedsHuman, RunSpawned, RunWaiting
from datamill.models.runs import Budget, Pending, RunError, Status
from store.commits import Change, NewChild
from store.leases import Claimed
from store.runs import NewRun
from store.schedule import Schedule

TITLE_CHARACTERS = 200


class Fenced(Protocol):
    @property
    def id(self) -> UUID: ...
    @property
    def ancestors(self) -> list[UUID]: ...
    @property
    def fence(self) -> int: ...


def move(run: Fenced, schedule: Schedule, **columns: Any) -> Change:
    return Change(id=run.id, ancestors=run.ancestors, fence=run.fence, schedule=schedule, **columns)


def end(
    run: Fenced,
    status: Status,
    reason: str,
    result: dict[str, Any] | None = None,
    error: RunError | None = None,
) -> Change:
    finished = RunFinished(status=status, stop_reason=reason, error=error)
    return move(run, "done", status=status, stop_reason=reason, result=result, error=error, events=[finished])


def fail(run: Fenced, error: RunError, result: dict[str, Any] | None = None) -> Change:
    return end(run, "failed", "error", result, error)


def cancel(run: Fenced, result: dict[str, Any] | None = None) -> Change:
    return end(run, "cancelled", "human_cancel", result)


def ask(run: Claimed, reason: str, message: str, so_far: dict[str, Any] | None) -> Change:
    if not run.may_ask:
        return fail(run, RunError(code=reason, message=message), so_far)
    asking = {
        "status": "needs_human",
        "stop_reason": reason,
        "pending": Pending(reason=reason, message=message),
    }
    return move(
        run, "person", result=so_far, events=[RunNeedsHuman(reason=reason, message=message)], **asking
    )


def wait(run: Fenced, seconds: float, reason: str) -> Change:
    return move(run, "timer", due_in=seconds, events=[RunWaiting(reason=reason, seconds=seconds)])


def spawn(run: Claimed, outcome: Spawn, defaults: Limits) -> Change:
    children = []
    for position, child in enumerate(outcome.children):
        made = new_run(KINDS[child.kind], child.input, defaults, child.budget, run.model, file_count=1)
        made.id = child.id or made.id
        made.guidance = run.guidance if child.guidance is None else child.guidance
        schedule: Schedule = "gated" if outcome.at_once and position >= outcome.at_once else "backlog"
        may_ask = outcome.may_ask and run.may_ask
        if capped := child.allowance is not None:
            made.max_cost_usd, may_ask = child.allowance or 0, False
        place = {"may_ask": may_ask, "capped": capped, "files": child.files, "schedule": schedule}
        children.append(NewChild(**dict(made) | place))
    return move(run, "children", children=children, events=[RunSpawned(children=len(children))])


def new_run(
    kind: Kind[Any],
    given: dict[str, Any],
    defaults: Limits,
    budget: Budget,
    model: str | None,
    file_count: int,
) -> NewRun:
    state = kind.state.model_validate(given)
    name, phase = next(iter(kind.phases.items()))
    return NewRun(
        kind=kind.name,
        title=" ".join(kind.title(state)[: TITLE_CHARACTERS * 4].split())[:TITLE_CHARACTERS],
        input=given,
        model=model,
        phase=name,
        queue=phase.queue,
        state=state.model_dump(mode="json"),
        state_version=kind.version,
        **defaults.changed(kind.budget(state, defaults, file_count)).changed(budget)._asdict(),
    )
