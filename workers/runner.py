"""The step runner: claims a run, and takes its steps for as long as they belong to this queue."""

import logging
import subprocess
import sys
import threading
from uuid import UUID

from agents.kinds import KINDS
from agents.machine import Queue
from config import logs
from config.tracing import span
from datamill.models.runs import RunError
from store import leases
from store.commits import Change, Committed
from store.leases import Claimed
from store.schedule import Dispatch
from workers import changes
from workers.services import Services
from workers.step import StepTaker

log = logging.getLogger(__name__)

LOST_LEASES_BEFORE_ALONE = 3


class Runner:
    def __init__(self, services: Services, queue: Queue) -> None:
        self.services, self._queue = services, queue
        self._one_alone = threading.Lock()
        self.stopping = False

    def take_message(self, run_id: UUID, dispatch: int, ahead: list[str]) -> bool:
        """True when the run goes on down the message's chain, whose next queues are `ahead`."""
        if self.stopping:
            return False  # The sweeper sends it again, to a worker that is staying.
        versions = {name: kind.version for name, kind in KINDS.items()}
        seconds = self.services.settings.lease_seconds
        run = self.services.database.call(leases.claim, run_id, dispatch, self._queue, seconds, versions)
        if not run:
            return False
        if run.lost_leases >= LOST_LEASES_BEFORE_ALONE and not run.flag:
            self._try_alone(run)
            return False
        return self.carry(run, ahead)

    def carry(self, run: Claimed, ahead: list[str]) -> bool:
        logs.run_id.set(run.id)
        with self.services.keeper.holding(run) as lease:
            while True:
                with span(f"{run.kind} {run.phase}", run.traceparent) as attributes:
                    attributes |= {"datamill.run_id": str(run.id), "datamill.step": run.steps + 1}
                    change = StepTaker(self.services, run, lease, lambda: not self.stopping).take()
                if not (committed := self._commit(run, change)):
                    return False
                about = {
                    "kind": run.kind,
                    "phase": run.phase,
                    "seconds": change.seconds,
                    "status": change.status,
                }
                log.info("Committed a step", extra={"fields": about})
                run = _advanced(run, change, committed)
                if change.schedule != "leased":
                    break
        if change.schedule != "sent":
            return False
        kind = KINDS[run.kind]
        if ahead == kind.queues_from(run.phase) and not kind.starts_round(run.phase):
            return True
        queue = kind.phases[run.phase].queue
        self.services.broker.send([Dispatch(run.id, run.dispatch, run.kind, run.phase, queue, run.priority)])
        return False

    def _commit(self, run: Claimed, change: Change) -> Committed | None:
        try:
            return self.services.committer.commit(change)
        except Exception:
            log.exception("Run %s could not commit its phase %s", run.id, run.phase)
            message = f"The phase {run.phase} could not be stored. See the worker's log, then retry the run."
            failure = changes.fail(run, RunError(code="internal_error", message=message))
            failure.spending = change.spending
            self.services.committer.commit(failure)
            return None

    def _try_alone(self, run: Claimed) -> None:
        """This step may be what keeps killing workers. In its own process it can kill only itself."""
        with self.services.keeper.holding(run), self._one_alone:
            log.warning("Run %s keeps losing its lease, so its next step is taken alone", run.id)
            command = [sys.executable, "-P", "-m", "workers.alone", self._queue]
            subprocess.run(command, input=run.model_dump_json().encode(), check=False)


def _advanced(run: Claimed, change: Change, committed: Committed) -> Claimed:
    moved = {
        name: getattr(change, name)
        for name in ("phase", "state", "state_version", "rounds", "reserved_usd", "lost_leases")
    }
    counted = {
        "steps": run.steps + (change.step is not None),
        "seconds": run.seconds + change.seconds,
        "cost_usd": run.cost_usd + change.spending.cost_usd,
    }
    fenced = {"fence": committed.fence, "dispatch": committed.dispatch, "flag": committed.flag}
    return run.model_copy(
        update={name: value for name, value in moved.items() if value is not None} | counted | fenced
    )
