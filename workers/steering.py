"""Pausing, resuming, cancelling, deciding and retrying."""

from typing import NoReturn
from uuid import UUID

from datamill.models.events import Event
from datamill.models.runs import SOME_FAILED, Budget, Decision, Run
from store import commits, runs, schedule, steering
from store.database import Connection
from store.errors import Conflict, Invalid
from workers import changes
from workers.desk import Desk
from workers.viewing import view_run

CANCEL_AT_ONCE = 200  # The sweeper takes the rest.


class Steering(Desk):
    def pause(self, run_id: UUID) -> Run:
        """A step in hand is finished first, so the run may still be `running` in the answer."""
        with self.transaction() as connection:
            if not steering.request_pause(connection, run_id):
                _refuse(connection, run_id, "only a queued or running run can be paused")
            self.told += [(run_id, [event]) for _, event in steering.come_to_rest(connection, run_id)]
            return view_run(connection, run_id)

    def resume(self, run_id: UUID) -> Run:
        with self.transaction() as connection:
            if steering.withdraw_pause(connection, run_id):
                return view_run(connection, run_id)
            event = steering.resume(connection, run_id)
            return self._tell(connection, run_id, event, "only a paused run can be resumed")

    def cancel(self, run_id: UUID) -> Run:
        with self.transaction() as connection:
            flagged = steering.request_cancel(connection, run_id)
            if not flagged and runs.get_summary(connection, run_id).status != "cancelled":
                _refuse(connection, run_id, "there is nothing left to cancel")
        return self._end_idle(run_id)

    def decide(self, run_id: UUID, decision: Decision) -> Run:
        with self.transaction() as connection:
            run = runs.get_run(connection, run_id)
            if decision.approve and run.pending:
                _check_raised(run, run.pending.reason, decision.budget)
            event = steering.decide(connection, run_id, decision, run.last_seq)
            run = self._tell(connection, run_id, event, "no decision is awaited, or another has been made")
        return run if decision.approve else self._end_idle(run_id)

    def retry(self, run_id: UUID) -> Run:
        with self.transaction() as connection:
            run = runs.get_run(connection, run_id)
            if run.parent_id:
                raise Conflict("This run is part of another, which has gone on without it. Fork it instead.")
            retriable = run.status == "failed" or (run.status, run.stop_reason) == ("succeeded", SOME_FAILED)
            event = steering.retry(connection, run_id, run.last_seq) if retriable else None
            return self._tell(
                connection, run_id, event, "only a run that failed, or has failed files, is retried"
            )

    def _tell(self, connection: Connection, run_id: UUID, event: Event | None, otherwise: str) -> Run:
        if not event:
            _refuse(connection, run_id, otherwise)
        self.told.append((run_id, [event]))
        return view_run(connection, run_id)

    def _end_idle(self, run_id: UUID) -> Run:
        """End what no worker holds, now. Its own transaction: locks go from the leaves up, never down."""
        with self.transaction() as connection:
            if idle := schedule.cancellable(connection, CANCEL_AT_ONCE, under=run_id):
                ended = commits.commit(connection, [changes.cancel(run) for run in idle])
                self.told += [(each, committed.events) for each, committed in ended.items()]
            return view_run(connection, run_id)


def _refuse(connection: Connection, run_id: UUID, why: str) -> NoReturn:
    raise Conflict(f"The run's status is {runs.get_summary(connection, run_id).status}: {why}.")


def _check_raised(run: Run, reason: str, budget: Budget) -> None:
    if reason in Budget.model_fields and (getattr(budget, reason) or 0) <= (
        limit := getattr(run.budget, reason)
    ):
        raise Invalid(
            f"The run has reached its {reason} of {limit:g}. To continue, give a higher one in `budget`."
        )
