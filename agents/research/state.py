"""What a research run carries from step to step."""

from pydantic import BaseModel

from agents.analysis.charts import is_chart
from datamill.models.research import SubQuestion
from datamill.models.results import AnalysisResult
from datamill.models.runs import Run

ANSWER_CHARACTERS = 6000
MOST_NAMES = 20


class Draft(BaseModel):
    """What is left of the writer's text after the checks."""

    markdown: str = ""
    cited: list[int] = []
    withheld: int = 0


class Refused(BaseModel):
    """The writer's text, to be mended."""

    text: str
    faults: list[str]


class Research(BaseModel):
    question: str
    guidelines: str | None = None
    breadth: int = 8
    refinements: int = 1

    context: str = ""  # the blob with the files' descriptions
    context_share: float = 1
    rounds: int = 0
    sub_questions: list[SubQuestion] = []
    draft: Draft = Draft()
    refused: Refused | None = None
    concluded: bool = False  # so that a retry can be told from the first time

    def having(self, *statuses: str) -> list[SubQuestion]:
        return [each for each in self.sub_questions if each.status in statuses]

    @property
    def gaps(self) -> list[SubQuestion]:
        return [each for each in self.sub_questions if each.status != "verified"]

    def take_in(self, children: list[Run]) -> None:
        """`children` are those of the latest spawn: one for each pending sub-question, in order."""
        for asked, child in zip(self.having("pending"), children, strict=True):
            self.sub_questions[asked.number - 1] = _answered(asked, child)


def _answered(asked: SubQuestion, child: Run) -> SubQuestion:
    """A gap keeps its script and output as evidence, but nothing that could pass for an answer."""
    result = AnalysisResult.model_validate(child.result or {})
    evidence = {"code": result.code, "stdout": result.stdout, "files_read": result.files_read[:MOST_NAMES]}
    part = asked.model_copy(update={"run_id": child.id, **evidence})
    if child.status != "succeeded":
        part.status, part.error_code = "failed", child.error.code if child.error else child.status
    elif result.verified:
        part.status, part.explanation = "verified", result.explanation
        part.answer = _beginning(result.answer or "")
        part.artifacts = [
            each.model_copy(update={"name": f"sub-question-{part.number}/{each.name}"})
            for each in sorted(result.artifacts, key=is_chart, reverse=True)[:MOST_NAMES]
        ]
    elif not result.answerable:
        part.status, part.explanation = "unanswerable", "" if result.doubts else result.explanation
    else:
        part.status = "unverified"
    return part


def _beginning(answer: str) -> str:
    """Cut between rows or words, since half a figure is another figure."""
    if len(answer) <= ANSWER_CHARACTERS:
        return answer
    start = answer[:ANSWER_CHARACTERS]
    kept = start.rpartition("\n")[0] or start.rpartition(" ")[0]
    return f"{kept}\n\n(The rest of this answer is left out.)"
