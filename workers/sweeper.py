"""Makes good whatever was lost: leases, messages, timers and windows. Every change is fenced, so two
sweepers at once do no harm."""

import logging
import random
import time
from uuid import UUID

from redis import RedisError

from datamill.models.runs import RunError
from store import schedule, steering
from store.commits import Change
from store.schedule import Stalled
from workers import budgets, changes
from workers.broker import message_id
from workers.progress import Progress
from workers.runner import LOST_LEASES_BEFORE_ALONE
from workers.services import Services

log = logging.getLogger(__name__)

LOST_LEASES_BEFORE_FAILING = LOST_LEASES_BEFORE_ALONE + 3
CANCEL_AT_ONCE = 2000
LONGEST_SWEEP_SECONDS = 2  # After a longer gap, this worker was not the one that swept.


class Sweeper:
    def __init__(self, services: Services) -> None:
        self._services, self._call = services, services.database.call
        self._missed: set[str] = set()
        self._progress = Progress(services)
        self._charged_at = time.monotonic()

    def sweep(self) -> None:
        self._settle_flags()
        overdue = self._call(schedule.overdue)
        lost = self._lost_messages([run for run in overdue if run.schedule == "sent"])
        due = [changes.move(run, "backlog") for run in overdue if run.schedule == "timer" or run.id in lost]
        if moves := due + [_lost_lease(run) for run in overdue if run.schedule == "leased"]:
            self._services.committer.commit_all(moves)
        if users := self._call(schedule.users_with_backlog):
            self._services.broker.send(self._call(schedule.release, users))
        self._charge_parents()
        self._progress.tell()

    def _settle_flags(self) -> None:
        self._services.broker.publish(
            (run_id, [event]) for run_id, event in self._call(steering.come_to_rest)
        )
        self._call(steering.end_waits)
        # Leaves go first, and each pass frees the parents of the last.
        while doomed := self._call(schedule.cancellable, CANCEL_AT_ONCE):
            self._services.committer.commit_all([changes.cancel(run) for run in doomed])

    def _charge_parents(self) -> None:
        before, self._charged_at = self._charged_at, time.monotonic()
        seconds = min(self._charged_at - before, LONGEST_SWEEP_SECONDS)
        for root_id, limit in self._call(schedule.charge_parents, seconds).items():
            if event := self._call(steering.hold_for_person, root_id, budgets.out_of_time(limit)):
                self._services.broker.publish([(root_id, [event])])

    def _lost_messages(self, sent: list[Stalled]) -> set[UUID]:
        """A message is lost when two sweeps running find it neither in the queue nor claimed."""
        try:
            waiting = self._services.broker.waiting_messages() if sent else set()
        except RedisError:
            return set()
        messages = {message_id(run.id, run.dispatch): run.id for run in sent}
        if queued := [messages[message] for message in messages.keys() & waiting]:
            self._call(schedule.keep_waiting, queued)
        missed_before, self._missed = self._missed, messages.keys() - waiting
        if lost := {messages[message] for message in self._missed & missed_before}:
            log.warning("Sending %d lost message(s) again", len(lost))
        return lost


def _lost_lease(run: Stalled) -> Change:
    lost = run.lost_leases + 1
    log.warning("Run %s lost its worker (%d time(s) in this step)", run.id, lost, extra={"run_id": run.id})
    if lost >= LOST_LEASES_BEFORE_FAILING:
        message = (
            f"A worker died {lost} times in this step, also when it ran alone. Check its log and memory."
        )
        change = changes.fail(run, RunError(code="worker_lost", message=message))
    elif lost > 1:  # Spread out the runs that keep dying together, since one of them may be the cause.
        change = changes.move(run, "timer", due_in=random.uniform(0, 3))
    else:
        change = changes.move(run, "backlog")
    change.lost_leases, change.reserved_usd = lost, None
    return change
