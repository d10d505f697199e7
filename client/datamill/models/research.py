"""Research: a cited report, made from sub-questions that run as analyses."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from datamill.models.base import Label, Prose, Resource
from datamill.models.events import Payload
from datamill.models.results import Artifact
from datamill.models.runs import RunRequest

Standing = Literal["pending", "verified", "unverified", "unanswerable", "failed"]


class ResearchRequest(RunRequest):
    kind: Literal["research"] = "research"
    question: Prose
    guidelines: Prose | None = Field(default=None, description="Wishes about the report, such as its reader.")
    breadth: int = Field(default=8, ge=2, le=8, description="The most sub-questions in the first round.")
    refinements: int = Field(default=1, ge=0, le=5, description="Rounds that ask what the draft lacks.")
    model: Label | None = None


class SubQuestion(Resource):
    """The report cites it as `[number]`. Unless it is verified it is a gap, and has no answer.

    A long answer or output is shortened; the analysis `run_id` has it whole.
    """

    number: int
    question: str
    status: Standing = "pending"
    run_id: UUID | None = None
    answer: str | None = None
    explanation: str = ""
    error_code: str | None = None
    code: str = ""
    stdout: str = ""
    files_read: list[str] = []
    artifacts: list[Artifact] = []


class ResearchResult(Resource):
    """`report` is Markdown, whose charts are named as in `artifacts`.

    `gaps` numbers the sub-questions with no verified answer. `withheld` counts the writer's passages
    that failed the checks, and are not in the report.
    """

    report: str
    sub_questions: list[SubQuestion]
    gaps: list[int]
    withheld: int
    artifacts: list[Artifact]


class QuestionsAsked(Payload):
    type = "questions.asked"
    questions: dict[int, str]


class AnswersGathered(Payload):
    type = "answers.gathered"
    statuses: dict[int, Standing]


class ReportChecked(Payload):
    """How many of the writer's passages passed the checks, and how many did not."""

    type = "report.checked"
    passed: int
    refused: int
