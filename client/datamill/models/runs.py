"""Starting, reading and steering runs."""

from datetime import datetime
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import Field, model_validator

from datamill.models.base import Code, Label, Prose, Request, Resource

MAX_RUN_FILES = 100_000
SOME_FAILED = "some_failed"  # The stop reason of a run that succeeded, but has parts to retry.

Status = Literal["queued", "running", "paused", "needs_human", "succeeded", "failed", "cancelled"]
ENDED: tuple[Status, ...] = ("succeeded", "failed", "cancelled")


class Budget(Request):
    """A limit that is left out keeps its default or, when a run is steered, its present value."""

    max_rounds: int | None = Field(default=None, ge=1, le=10_000)
    max_steps: int | None = Field(default=None, ge=1, le=1_000_000)
    max_cost_usd: float | None = Field(default=None, ge=0, le=1_000_000)
    max_seconds: float | None = Field(default=None, gt=0, le=100_000_000)


class RunRequest(Request):
    kind: str
    workspace_id: UUID | None = None
    file_ids: list[UUID] | None = Field(default=None, max_length=MAX_RUN_FILES)
    files_of: UUID | None = Field(
        default=None, description="A run whose files it gets, in place of `file_ids`."
    )
    budget: Budget = Field(default_factory=Budget)

    def input(self) -> dict[str, Any]:
        """The fields that are the kind's own."""
        return self.model_dump(mode="json", exclude={*RunRequest.model_fields, "model"})


class AnalysisRequest(RunRequest):
    kind: Literal["analysis"] = "analysis"
    question: Prose
    guidelines: Prose | None = Field(default=None, description="Wishes about the answer's format.")
    follows: UUID | None = Field(default=None, description="An earlier analysis, taken as context.")
    memory: bool = Field(default=True, description="If false, nothing is recalled or remembered.")
    model: Label | None = None


class ScriptRequest(RunRequest):
    kind: Literal["script"] = "script"
    code: Code | None = None
    recipe: Label | None = Field(default=None, description="A saved recipe's name, in place of `code`.")
    inputs: dict[Prose, Prose] = Field(default={}, description="The file to use for an input of the recipe.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.code is None) == (self.recipe is None) or (self.inputs and not self.recipe):
            raise ValueError("give either `code` or `recipe`; `inputs` goes with `recipe`")
        return self


class Decision(Request):
    approve: bool
    note: Prose | None = None
    budget: Budget = Field(default_factory=Budget)


class Fork(Request):
    step: int = Field(default=1, ge=1, le=1_000_000_000, description="The first step that is taken anew.")
    guidance: Prose | None = None
    budget: Budget = Field(default_factory=Budget)
    model: Label | None = None


class Replay(Request):
    execute: bool = Field(default=False, description="Run the scripts again too.")


class Spending(Resource):
    """`forfeited_usd` is the part of `cost_usd` that stands for model calls cut off before their bill."""

    cost_usd: float = 0
    forfeited_usd: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Usage(Spending):
    """Money and tokens include the run's descendants; rounds, steps and seconds are its own."""

    rounds: int = 0
    steps: int = 0
    seconds: float = 0


class RunError(Resource):
    code: str
    message: str


class Pending(Resource):
    """Why a person is awaited."""

    reason: str
    message: str


class RunSummary(Resource):
    id: UUID
    workspace_id: UUID
    parent_id: UUID | None
    kind: str
    title: str
    status: Status
    stop_reason: str | None
    usage: Usage
    created_at: datetime
    finished_at: datetime | None


class Run(RunSummary):
    input: dict[str, Any]
    budget: Budget
    model: str | None
    phase: str
    guidance: list[str]
    forked_from: UUID | None
    pending: Pending | None
    result: dict[str, Any] | None
    error: RunError | None
    last_seq: int


class Call(Resource):
    """One thing that a step asked of the world outside, and what came back."""

    effect: str
    request: dict[str, Any]
    response: Any = None
    error: RunError | None = None
    seconds: float = 0


class Entry(Resource):
    """What a step did. `guidance` is what the phase started from."""

    number: int
    phase: str
    round: int
    guidance: list[str]
    calls: list[Call]
    outcome: dict[str, Any]
    spending: Spending
    started_at: datetime
    seconds: float


class Step(Entry):
    """A journal entry. `state` and `guidance` are what the phase started from."""

    state: dict[str, Any]
    state_version: int
