"""What an analysis carries from step to step."""

from uuid import UUID

from pydantic import BaseModel

from datamill.models.memories import Memory
from datamill.models.results import AnalysisResult, Recollection, ScriptResult


class Earlier(BaseModel):
    """The analysis that this one follows up."""

    question: str
    answer: str | None
    verified: bool
    code: str
    fault: str | None = None  # It is a recipe, and this is why it does not fit the files.


class Dropped(BaseModel):
    step: str
    reason: str


class Attempt(BaseModel):
    """A script, the plan that it carries out, and what it gave."""

    code: str
    plan: list[str]
    output: ScriptResult

    def as_result(self) -> AnalysisResult:
        return AnalysisResult(**dict(self.output), code=self.code, plan=self.plan)


class Analysis(BaseModel):
    question: str
    guidelines: str | None = None
    follows: UUID | None = None
    earlier: Earlier | None = None
    memory: bool = True
    memories: list[Memory] = []

    context: str = ""  # the blob with the files' descriptions
    context_share: float = 1
    after_analyze: str | None = None
    unknown: list[str] = []
    probe: Attempt | None = None

    plan: list[str] = []
    dropped: list[Dropped] = []
    code: str = ""
    last: Attempt | None = None
    best: Attempt | None = None  # an earlier attempt that gave more than the last one
    repairs: int = 0
    setbacks: int = 0
    objection: str = ""  # why the last attempt does not answer the question
    remarks: str = ""  # the verifier's last reason
    answerable: bool = True
    rejected: list[str] = []  # fingerprints of the attempts that were objected to

    @property
    def attempt(self) -> Attempt:
        assert self.last, "only phases after `execute` may ask"
        return self.last

    @property
    def recollections(self) -> list[Recollection]:
        return [Recollection(**dict(memory)) for memory in self.memories]

    def record(self, attempt: Attempt) -> None:
        earlier = max(filter(None, [self.last, self.best]), key=_worth, default=None)
        self.best = earlier if earlier and _worth(earlier) > _worth(attempt) else None
        self.last = attempt


def _worth(attempt: Attempt) -> tuple[bool, bool]:
    return attempt.output.error is None, attempt.output.declared is not None
