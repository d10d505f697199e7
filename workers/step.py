"""One step: does a phase, and turns however it ended into the change to commit."""

import logging
import random
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from agents.effects import StepFailed
from agents.kinds import KINDS
from agents.machine import Ask, Finish, Go, Limits, Outcome, Ports, Spawn, Wait
from datamill.models.events import StepFinished
from datamill.models.runs import Entry, Pending, RunError
from llm.errors import BadKey, NoCredit, NoPrice, NotConfigured, RetryLater, UnknownModel
from store.commits import Change
from store.errors import StorageDown
from store.leases import Claimed
from store.schedule import MESSAGE_SECONDS
from workers import budgets, changes
from workers.budgets import Crowded, Purse, Spent
from workers.effects.journalled import Journalled
from workers.effects.scope import Scope
from workers.holds import hold_tree
from workers.keeper import Interrupted, Lease
from workers.services import Services

log = logging.getLogger(__name__)

STORAGE_WAIT_SECONDS = 5
INTERRUPTED = {"type": "interrupted"}
# No other run of the tree would get past these either, so they hold the tree and fail nobody.
STOPS_EVERY_RUN = {error.code for error in (BadKey, NoCredit, NoPrice, NotConfigured, UnknownModel)}


class StepTaker:
    """`may_stay` says whether the next step may follow in the same task."""

    def __init__(self, services: Services, run: Claimed, lease: Lease, may_stay: Callable[[], bool]) -> None:
        self._services, self._run, self._may_stay = services, run, may_stay
        self._kind = KINDS[run.kind]
        self._scope = Scope(services, run, lease, Purse(services.database, run))
        self._perform = Journalled(self._scope)
        self._round = run.rounds + self._kind.starts_round(run.phase)
        self._started_at, self._started = datetime.now(UTC), self._scope.started

    def take(self) -> Change:
        run = self._run
        if run.flag == "cancel":
            return self._cancelled()
        if run.flag:
            return changes.move(run, "backlog")
        if not self._kind.phases[run.phase].owed:
            if pending := budgets.limit_reached(run, self._kind.starts_round(run.phase)):
                return self._ask(pending)
            self._scope.lease.deadline = self._started + run.max_seconds - run.seconds
        try:
            return self._work()
        except StepFailed as failed:
            if run.ancestors and failed.error.code in STOPS_EVERY_RUN:
                return self._stopped(failed)
            change = changes.fail(run, failed.error, self._so_far())
            return self._journal(change, {"type": "failed", "error": failed.error.model_dump()})
        except StorageDown as down:
            return self._stopped(RetryLater(str(down), STORAGE_WAIT_SECONDS))
        except (Interrupted, Spent, Crowded, RetryLater) as stop:
            return self._stopped(stop)
        except Exception as error:
            log.exception("Run %s failed in its phase %s", run.id, run.phase)
            message = f"{type(error).__name__} in the phase {run.phase}. See the worker's log, then retry."
            return self._journal(
                changes.fail(run, RunError(code="internal_error", message=message)), INTERRUPTED
            )

    def _work(self) -> Change:
        state = self._kind.load(self._run.state, self._run.state_version)
        ports = Ports(self._perform, self._run.guidance)
        outcome = self._kind.phases[self._run.phase].work(state, ports)
        change = self._follow(outcome, state)
        change.state, change.state_version = state.model_dump(mode="json"), self._kind.version
        change.rounds = self._round
        if not isinstance(outcome, Finish):
            change.phase, change.queue = outcome.then, self._kind.phases[outcome.then].queue
        self._journal(change, outcome.model_dump(mode="json"))
        change.events[:0] = ports.events
        return change

    def _follow(self, outcome: Outcome, state: Any) -> Change:
        run, phases = self._run, self._kind.phases
        match outcome:
            case Finish(error=RunError() as error):
                return changes.fail(run, error, outcome.result)
            case Finish():
                return changes.end(run, "succeeded", outcome.stop_reason, outcome.result)
            case Ask():
                return self._ask(outcome, state)
            case Wait():
                return changes.wait(run, outcome.seconds, outcome.reason)
            case Spawn() if outcome.children:
                return changes.spawn(run, outcome, Limits.of(self._services.settings))
            case Spawn() | Go():
                same_queue = phases[outcome.then].queue == phases[run.phase].queue
                if not (same_queue and self._may_stay()) or self._kind.starts_round(outcome.then):
                    return changes.move(run, "sent", due_in=MESSAGE_SECONDS)
                lease = self._services.settings.lease_seconds
                return changes.move(
                    run, "leased", due_in=lease, reserved_usd=self._scope.purse.still_reserved
                )

    def _stopped(self, stop: Exception) -> Change:
        """The phase was cut off. The state stays as it was, and the phase will start again from the top."""
        run = self._run
        match stop:
            case Interrupted(cause="max_seconds"):
                return self._journal(self._ask(budgets.out_of_time(run.max_seconds)), INTERRUPTED)
            case Interrupted(cause="cancelled"):
                return self._journal(self._cancelled(), INTERRUPTED)
            case RetryLater() | Spent() | StepFailed() if run.ancestors:
                hold_tree(self._services, run.ancestors[0], stop)
                change = changes.move(run, "backlog")
            case RetryLater():
                change = changes.wait(run, stop.seconds, str(stop))
                change.seconds = stop.seconds  # Counted, so that an endless outage ends with a person.
            case Spent():
                change = self._ask(stop.pending)
            case _:
                change = changes.move(run, "timer", due_in=random.uniform(0.1, 1))
        # A step that only waited is not worth a place in the journal or the budget.
        return self._journal(change, INTERRUPTED) if self._scope.purse.used else change

    def _journal(self, change: Change, outcome: dict[str, Any]) -> Change:
        run, seconds = self._run, round(time.monotonic() - self._started, 4)
        change.spending, change.lost_leases = self._scope.purse.spending, 0
        change.seconds += seconds
        change.step = Entry(
            number=run.steps + 1,
            phase=run.phase,
            round=self._round,
            guidance=run.guidance,
            calls=self._perform.calls,
            outcome=outcome,
            spending=change.spending,
            started_at=self._started_at,
            seconds=seconds,
        )
        total = round(run.cost_usd + change.spending.cost_usd, 9)
        change.events.insert(0, StepFinished(**vars(change.step), next_phase=change.phase, cost_usd=total))
        return change

    def _ask(self, pending: Pending, state: Any = None) -> Change:
        return changes.ask(self._run, pending.reason, pending.message, self._so_far(state))

    def _cancelled(self) -> Change:
        return changes.cancel(self._run, self._so_far())

    def _so_far(self, state: Any = None) -> dict[str, Any] | None:
        return self._kind.result_so_far(state or self._kind.load(self._run.state, self._run.state_version))
