"""A run's limits, and the money that it sets aside before each model call."""

from agents.effects import StepFailed
from datamill.models.runs import Pending, Spending
from llm.messages import Usage
from store import leases
from store.database import WorkerDatabase
from store.leases import Claimed
from workers.keeper import Interrupted

# A call bills far less than its worst case, so a little extra lets the next steps do without a reservation.
HEADROOM = 1.2


class Spent(Exception):
    """The root's budget cannot cover the next call."""

    def __init__(self, pending: Pending, limit: float) -> None:
        super().__init__(pending.message)
        self.pending, self.limit = pending, limit


class Crowded(Exception):
    """The budget could cover the call, but other runs of the tree have it reserved for now."""


def reached(limit: str, told: str) -> Pending:
    return Pending(reason=limit, message=f"{told} Raise {limit} to continue, or stop the run.")


def out_of_time(limit: float) -> Pending:
    return reached("max_seconds", f"The run has used its {limit:g} active seconds.")


def limit_reached(run: Claimed, starts_round: bool) -> Pending | None:
    if starts_round and run.rounds >= run.max_rounds:
        return reached("max_rounds", f"The run has had its {run.max_rounds} round(s) without finishing.")
    if run.steps >= run.max_steps:
        return reached("max_steps", f"The run has taken its {run.max_steps} step(s).")
    return out_of_time(run.max_seconds) if run.seconds >= run.max_seconds else None


class Purse:
    """One step's money."""

    def __init__(self, database: WorkerDatabase, run: Claimed) -> None:
        self._database, self._run = database, run
        self._reserved = run.reserved_usd
        self._usage = Usage()
        self._forfeited = 0.0

    def reserve(self, worst: float) -> None:
        need = self._usage.cost_usd + worst
        if self._run.capped and self._run.cost_usd + need > self._run.max_cost_usd + 1e-6:
            told = f"It needs more than the ${self._run.max_cost_usd:.4f} of the budget that it was given."
            raise StepFailed("allowance_spent", told)
        if need <= self._reserved:
            return
        offer = self._database.call(leases.reserve, self._run, need, need * HEADROOM)
        if not offer:
            raise Interrupted("lost")
        if offer.granted is not None:
            self._reserved = offer.granted
        elif need <= offer.unspent:
            raise Crowded
        else:
            left = max(0, offer.unspent - self._usage.cost_usd)
            told = (
                f"The next model call could cost ${worst:.4f}, and ${left:.4f} of ${offer.limit:g} is left."
            )
            raise Spent(reached("max_cost_usd", told), offer.limit)

    def pay(self, usage: Usage) -> None:
        self._usage += usage

    def forfeit(self, worst: float) -> None:
        """A call was cut off. The provider may bill it all the same, and nobody will say how much."""
        self.pay(Usage(cost_usd=worst))
        self._forfeited += worst

    @property
    def spending(self) -> Spending:
        return Spending(**vars(self._usage), forfeited_usd=self._forfeited)

    @property
    def still_reserved(self) -> float:
        return max(0, self._reserved - self._usage.cost_usd)

    @property
    def used(self) -> bool:
        return self._usage != Usage()
