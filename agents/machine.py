"""What every kind of run is: a typed state, and named phases that each end in one of five outcomes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Generic, Literal, NamedTuple, TypeVar
from uuid import UUID

from pydantic import BaseModel

from agents.effects import Perform
from datamill.models.events import Payload
from datamill.models.runs import Budget, Pending, RunError

Queue = Literal["think", "compute"]
State = TypeVar("State", bound=BaseModel)


class Limits(NamedTuple):
    """A budget with every limit set."""

    max_rounds: int
    max_steps: int
    max_cost_usd: float
    max_seconds: float

    @classmethod
    def of(cls, holder: object) -> "Limits":
        return cls._make(getattr(holder, name) for name in cls._fields)

    def changed(self, budget: Budget) -> "Limits":
        return self._replace(**budget.model_dump(exclude_none=True))


def always(_: object) -> bool:
    return True


class Go(BaseModel):
    type: Literal["go"] = "go"
    then: str


class Child(BaseModel):
    """It has the parent's files and guidance unless others are given, and spends the root's money."""

    kind: str
    input: dict[str, Any]
    id: UUID | None = None
    files: list[str] | None = None
    guidance: list[str] | None = None
    budget: Budget = Budget()
    allowance: float | None = None  # The most of that money. It fails where it would need more.


class Spawn(BaseModel):
    """Go on when every child has ended. A child that may not ask a person fails with what it has."""

    type: Literal["spawn"] = "spawn"
    children: list[Child]
    may_ask: bool = False
    at_once: int | None = None  # how many of them may be under way together
    then: str


class Ask(Pending):
    type: Literal["ask"] = "ask"
    then: str


class Wait(BaseModel):
    type: Literal["wait"] = "wait"
    seconds: float
    reason: str
    then: str


class Finish(BaseModel):
    """With an `error`, the run has failed."""

    type: Literal["finish"] = "finish"
    result: dict[str, Any] | None
    stop_reason: str = "completed"
    error: RunError | None = None


Outcome = Go | Spawn | Ask | Wait | Finish


@dataclass
class Ports:
    """All that a phase may touch besides its state. A phase that keeps to these can be replayed."""

    perform: Perform
    guidance: Sequence[str] = ()
    events: list[Payload] = field(default_factory=list)

    def emit(self, payload: Payload) -> None:
        self.events.append(payload)


class Phase(NamedTuple, Generic[State]):
    """`work` changes the state that it is given, which is its own copy.

    A phase that is `owed` concludes work that has been paid for, so spent steps and seconds do not stop it.
    """

    queue: Queue
    work: Callable[[State, Ports], Outcome]
    owed: bool = False


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[State]):
    """The first phase is where a run starts, with its state made from its input.

    `iteration` names the phases of one round. `upgrades[n]` turns a state of version n + 1 into the next.
    `budget` gives the defaults that differ from the operator's, from those and the number of files.
    With `shows_progress`, the run's result is its `work_so_far` until it has succeeded.
    """

    name: str
    state: type[State]
    phases: Mapping[str, Phase[State]]
    title: Callable[[State], str]
    iteration: Sequence[str] = ()
    needs_model: Callable[[State], bool] = lambda _: False
    needs_files: Callable[[State], bool] = lambda _: False
    takes_files: Callable[[State], bool] = lambda _: False  # It is given them although it needs none.
    budget: Callable[[State, Limits, int], Budget] = lambda *_: Budget()
    shows_progress: bool = False
    work_so_far: Callable[[State], BaseModel | None] = lambda _: None
    upgrades: Sequence[Callable[[dict[str, Any]], dict[str, Any]]] = ()

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def load(self, stored: dict[str, Any], version: int) -> State:
        for upgrade in self.upgrades[version - 1 :]:
            stored = upgrade(stored)
        return self.state.model_validate(stored)

    def result_so_far(self, state: State) -> dict[str, Any] | None:
        work = self.work_so_far(state)
        return work.model_dump(mode="json") if work else None

    def starts_round(self, phase: str) -> bool:
        return phase in self.iteration[:1]

    def queues_from(self, phase: str) -> list[Queue]:
        """The queues that the rest of the iteration is expected to pass through."""
        ahead = self.iteration[self.iteration.index(phase) :] if phase in self.iteration else [phase]
        return [queue for queue, _ in groupby(self.phases[name].queue for name in ahead)]
