"""Workflows: their definitions, the profiles that steps use, and what a run of one gives."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic.alias_generators import to_camel

from datamill.models.base import Label, Prose, Request, Resource, faults
from datamill.models.events import Payload
from datamill.models.results import Artifact
from datamill.models.runs import RunError, RunRequest

MAX_STEPS = 100
MAX_BRANCHES = 50
DEFAULT_SIGNALS = ["LOOP_COMPLETE"]

Pattern = Literal["sequence", "planner-executor", "checkpoint", "loop", "parallel", "swarm"]
ModelTier = Literal["cheap", "standard", "strong"]
StepStatus = Literal["pending", "needs_approval", "started", "succeeded", "failed"]

StepId = Annotated[str, Field(max_length=100, pattern=r"^\w[\w .-]*$")]  # It also names a folder.
Signal = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*\w[^\x00-\x1f]*$")]
Value = Annotated[str, Field(max_length=500_000, pattern=r"^[^\x00]*$", coerce_numbers_to_str=True)]


class Written(Request):
    """Takes each key in camelCase or in snake_case."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _spelt_once(cls, given: Any) -> Any:
        for name, field in cls.model_fields.items() if isinstance(given, dict) else ():
            if name != field.alias and name in given and field.alias in given:
                raise ValueError(f"{field.alias} and {name} are the same key; keep one")
        return given


class WorkflowStep(Written):
    id: StepId
    name: Label
    prompt: Prose
    requires_approval: bool = False
    depends_on: list[StepId] = Field(default=[], max_length=MAX_STEPS)
    assigned_agent: Label | None = None
    agent_profile: Label | None = None


class LoopConfig(Written):
    max_iterations: int = Field(ge=1, le=1000, strict=True)
    time_budget_ms: int | None = Field(default=None, ge=1, le=30 * 86_400_000, strict=True)
    completion_signals: list[Signal] = Field(default=DEFAULT_SIGNALS, max_length=20)
    assigned_agent: Label | None = None
    agent_profile: Label | None = None


class SwarmConfig(Written):
    worker_concurrency_limit: int | None = Field(default=None, ge=1, le=MAX_BRANCHES, strict=True)


def _naming_the_step(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(given)
    except ValidationError as error:
        if isinstance(given, dict) and isinstance(step_id := given.get("id"), str):
            raise ValueError(f"step {step_id[:100]!r}: {faults(error)}") from None
        raise


class Definition(Written):
    pattern: Pattern
    steps: list[Annotated[WorkflowStep, WrapValidator(_naming_the_step)]] = Field(
        min_length=1, max_length=MAX_STEPS
    )
    loop_config: LoopConfig | None = None
    swarm_config: SwarmConfig | None = None


class WorkflowRequest(RunRequest):
    kind: Literal["workflow"] = "workflow"
    definition: Annotated[
        Annotated[Definition, Tag("inline")] | Annotated[Label, Tag("saved")],
        Discriminator(lambda given: "saved" if isinstance(given, str) else "inline"),
    ] = Field(description="A definition, or the name of a saved one.")
    variables: dict[Label, Value] = Field(
        default={}, max_length=1000, description="The text that replaces each {{name}} in the prompts."
    )
    scopes: list[Label] = Field(default=[], max_length=100, description="For the tools of `task` steps.")
    model: Label | None = None


class SaveWorkflow(Request):
    name: Label
    definition: Definition
    workspace_id: UUID | None = None


class SaveProfile(Written):
    name: Label
    instructions: Prose | None = None
    model_tier: ModelTier | None = None
    allowed_tools: list[Label] | None = Field(default=None, max_length=1000, description="None allows all.")
    workspace_id: UUID | None = None


class SavedItem(Resource):
    id: UUID
    workspace_id: UUID
    name: str
    created_at: datetime
    updated_at: datetime


class SavedWorkflow(SavedItem):
    definition: dict[str, Any]


class Profile(SavedItem):
    instructions: str | None = None
    model_tier: ModelTier | None = None
    allowed_tools: list[str] | None = None


class StepResult(Resource):
    """A step, or one iteration of a loop. `verified` is None for a plain model call, which nothing checks."""

    id: str
    name: str
    iteration: int | None = None
    status: StepStatus
    output: str | None = None
    output_omitted: bool = Field(default=False, description="The step's `workflow.step` event has it.")
    verified: bool | None = None
    error: RunError | None = None
    run_id: UUID | None = Field(default=None, description="The child run that did the work.")
    started_at: datetime | None = None
    finished_at: datetime | None = None
    seconds: float | None = None


class WorkflowResult(Resource):
    """`steps` has the latest iterations and outputs; the `workflow.step` events have them all."""

    pattern: Pattern
    output: str | None = None
    steps: list[StepResult]
    iterations: int | None = Field(default=None, description="How many a loop has completed.")
    unverified: list[str] = Field(default=[], description="Steps that gave an answer that is not verified.")
    artifacts: list[Artifact] = []


class WorkflowStepEnded(Payload, StepResult):
    type = "workflow.step"
