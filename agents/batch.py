"""The `batch` kind: one operation for each file, spawned in waves so that no step grows with the batch.

enlist ─> dispatch <─> (a wave of children)
"""

from uuid import UUID

from pydantic import BaseModel

from agents.effects import Effect, ReadClock
from agents.machine import Child, Finish, Go, Kind, Limits, Outcome, Phase, Ports, Spawn, always
from datamill.models.batches import Ask, BatchProgress, BatchResult, Counts, Extract, Operation, Parse, Script
from datamill.models.runs import SOME_FAILED, Budget

LARGEST_WAVE = 5000
WAVE_CHARACTERS = 4_000_000  # Every child holds a copy of the operation.
FILES_A_PARSE = 32
DOLLARS_A_FILE = {"extract": 0.10, "ask": 0.50}
SECONDS_A_FILE = 30


class Enlisted(BaseModel):
    files: int


class EnlistFiles(Effect[Enlisted]):
    """Give each file, or each of an evenly spread sample, its item."""

    operation: Operation
    sample: int | None


class Share(BaseModel):
    """The items that one child does."""

    child_id: UUID
    numbers: list[int]
    name: str


class Wave(BaseModel):
    shares: list[Share]
    counts: Counts
    cost_usd: float


class NextWave(Effect[Wave]):
    """Reuse what has been done before, and assign up to `size` children to the items that are left."""

    number: int
    size: int
    items_a_child: int
    again: bool  # Failed items are left too.
    reuse: bool


class ParseItems(Effect[Counts]):
    numbers: list[int]


class Batch(BaseModel):
    operation: Operation
    sample: int | None = None
    reuse: bool = True
    files: int = 0
    waves: int = 0
    concluded: bool = False  # So a further step is a retry.


def enlist(state: Batch, ports: Ports) -> Outcome:
    state.files = ports.perform(EnlistFiles(operation=state.operation, sample=state.sample)).files
    return Go(then="dispatch")


def dispatch(state: Batch, ports: Ports) -> Outcome:
    state.waves += 1
    size = max(50, min(LARGEST_WAVE, WAVE_CHARACTERS // len(state.operation.model_dump_json())))
    together = FILES_A_PARSE if isinstance(state.operation, Parse) else 1
    wave = ports.perform(
        NextWave(
            number=state.waves, size=size, items_a_child=together, again=state.concluded, reuse=state.reuse
        )
    )
    ports.emit(BatchProgress(**dict(wave.counts), cost_usd=wave.cost_usd))
    state.concluded = not wave.shares
    if wave.shares:
        rounds = Budget(max_rounds=ports.perform(ReadClock()).budget.max_rounds)
        return Spawn(
            children=[_child(state.operation, share, rounds) for share in wave.shares], then="dispatch"
        )
    result = BatchResult(**dict(wave.counts), files=state.files)
    if state.sample and (paid_for := result.total - result.reused):
        result.estimated_cost_usd = round(wave.cost_usd / paid_for * state.files, 4)
    return Finish(result=result.model_dump(), stop_reason=SOME_FAILED if result.failed else "completed")


def _child(operation: Operation, share: Share, budget: Budget) -> Child:
    given, files = operation.model_dump(exclude={"type"}), [share.name]
    match operation:
        case Parse():
            kind, given, files = "parse", {"numbers": share.numbers}, []
        case Extract():
            kind, given = "extraction", given | {"name": share.name}
        case Ask():
            kind = "analysis"
        case Script():
            kind = "script"
    return Child(id=share.child_id, kind=kind, input=given, files=files, budget=budget)


def _budget(state: Batch, defaults: Limits, files: int) -> Budget:
    files = min(files, state.sample or files)
    return Budget(
        max_cost_usd=round(defaults.max_cost_usd + DOLLARS_A_FILE.get(state.operation.type, 0) * files, 2),
        max_seconds=defaults.max_seconds + SECONDS_A_FILE * files,
        max_steps=defaults.max_steps + files // 50,
    )


class Parsing(BaseModel):
    numbers: list[int]


def parse(state: Parsing, ports: Ports) -> Outcome:
    return Finish(result=ports.perform(ParseItems(numbers=state.numbers)).model_dump())


BATCH = Kind(
    name="batch",
    state=Batch,
    phases={"enlist": Phase("compute", enlist), "dispatch": Phase("compute", dispatch)},
    title=lambda state: getattr(state.operation, "question", state.operation.type),
    needs_model=lambda state: state.operation.type in DOLLARS_A_FILE,
    needs_files=always,
    budget=_budget,
)
PARSE = Kind(
    name="parse",
    state=Parsing,
    phases={"parse": Phase("compute", parse)},
    title=lambda state: f"Files {state.numbers[0]} to {state.numbers[-1]}",
)
