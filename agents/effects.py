"""What a phase can ask of the world. The engine performs each, and journals it with its response."""

from datetime import datetime
from typing import Generic, Protocol, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field

from config.models import Tier
from datamill.models.events import FilesSelected
from datamill.models.results import Artifact, ReplayResult, ScriptResult
from datamill.models.runs import Budget, Run, RunError
from llm.messages import Reply

Response = TypeVar("Response", bound=BaseModel)


class StepFailed(Exception):
    """An effect or a phase cannot go on. Unless the phase catches it, the run fails at this step."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.error = RunError(code=code, message=message)


class Effect(BaseModel, Generic[Response]):
    def parse(self, response: object) -> Response:
        declared = type(self).__mro__[1].__pydantic_generic_metadata__["args"]  # type: ignore[attr-defined]
        model: type[Response] = declared[0]
        return model.model_validate(response)


class Perform(Protocol):
    def __call__(self, effect: Effect[Response], /) -> Response: ...


class AskModel(Effect[Reply]):
    """`context` names a blob. With `system` it makes the prefix that the provider caches."""

    role: str
    tier: Tier
    system: str
    context: str | None = None
    body: str
    images: list[Artifact] = Field(default_factory=list)
    max_tokens: int


class RunScript(Effect[ScriptResult]):
    """With `names`, the script sees only the run's files that are its values, each under its key."""

    code: str
    names: dict[str, str] | None = None


class Survey(FilesSelected):
    """`context` names the blob with the descriptions. No reader knows the formats of `unknown`."""

    context: str
    unknown: list[str]


class DescribeFiles(Effect[Survey]):
    """Read the run's files, and describe those that matter in `share` of the context budget."""

    question: str
    share: float = 1


class ReadRun(Effect[Run]):
    run_id: UUID


class Children(BaseModel):
    runs: list[Run]


class ReadChildren(Effect[Children]):
    """The children of the latest spawn."""


class Clock(BaseModel):
    """`seconds` is the run's active time so far, this step's included."""

    now: datetime
    seconds: float
    step_seconds: float
    budget: Budget


class ReadClock(Effect[Clock]):
    """Time and limits come from outside like anything else, so that a replay sees the same."""


class Allowance(BaseModel):
    """What the run may still use, and the most that the `call` asked about could cost."""

    cost_usd: float
    steps: int
    seconds: float
    call_usd: float


class ReadAllowance(Effect[Allowance]):
    call: AskModel | None = None
    more_characters: int = 0  # By which the call's body may yet grow.


class ReplayRun(Effect[ReplayResult]):
    run_id: UUID
    execute: bool
