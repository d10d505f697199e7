"""A batch: one operation for each of many files."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import ConfigDict, Field, JsonValue, model_validator
from pydantic.json_schema import SkipJsonSchema

from datamill.models.base import Code, Label, Prose, Request, Resource
from datamill.models.events import Payload
from datamill.models.recipes import Procedure
from datamill.models.runs import MAX_RUN_FILES, RunError, RunRequest

ItemStatus = Literal["queued", "running", "succeeded", "needs_review", "failed", "cancelled"]


class Parse(Request):
    type: Literal["parse"] = "parse"


class Extract(Request):
    model_config = ConfigDict(serialize_by_alias=True)

    type: Literal["extract"] = "extract"
    json_schema: dict[str, JsonValue] = Field(alias="schema")
    rules: list[Prose] = Field(default=[], max_length=100)
    locale: Label | None = None


class Ask(Request):
    type: Literal["ask"] = "ask"
    question: Prose
    guidelines: Prose | None = None
    memory: bool = True


class Script(Request):
    """`recipe` is a saved one's name, which the server replaces with its copy of the recipe."""

    type: Literal["script"] = "script"
    code: Code | None = None
    recipe: Label | SkipJsonSchema[Procedure] | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.code is None) == (self.recipe is None):
            raise ValueError("give either `code` or `recipe`")
        return self


Operation = Annotated[Parse | Extract | Ask | Script, Field(discriminator="type")]


class BatchRequest(RunRequest):
    kind: Literal["batch"] = "batch"
    operation: Operation
    sample: int | None = Field(default=None, ge=1, le=MAX_RUN_FILES, description="Do only this many files.")
    reuse: bool = Field(default=True, description="If false, files that were done before are done anew.")
    model: Label | None = None


class Counts(Resource):
    """How many files have each status. `reused` ones had their result from earlier work, at no cost."""

    total: int = 0
    queued: int = 0
    running: int = 0
    succeeded: int = 0
    needs_review: int = 0
    failed: int = 0
    cancelled: int = 0
    reused: int = 0

    @property
    def done(self) -> int:
        return self.total - self.queued - self.running


class BatchResult(Counts):
    """After a sample, `estimated_cost_usd` is what all the `files` would cost."""

    files: int = 0
    estimated_cost_usd: float | None = None


class BatchProgress(Payload, Counts):
    type = "batch.progress"
    cost_usd: float
    files_per_second: float | None = None
    seconds_left: float | None = None


class Review(Request):
    corrections: dict[Label, JsonValue] = Field(default={}, description="New values by JSON pointer.")
    accept: bool = True
    note: Prose | None = None


class Reviewed(Resource):
    """`data` has every correction so far."""

    data: dict[str, Any]
    corrections: dict[str, Any]
    accepted: bool
    note: str | None
    at: datetime


class Item(Resource):
    """One file of a batch. `result` stays as it was made, whatever a `review` corrects."""

    number: int
    file: str
    status: ItemStatus
    run_id: UUID | None
    reused_from: UUID | None
    result: dict[str, Any] | None
    error: RunError | None
    review: Reviewed | None

    @property
    def data(self) -> dict[str, Any]:
        """The extracted fields or the answer, as corrected."""
        result = self.result or {}
        if self.review:
            return self.review.data
        return {"answer": result["answer"]} if "answer" in result else result.get("data", {})

    @property
    def doubts(self) -> list[str]:
        """Why it failed or needs review."""
        if self.error:
            return [self.error.message]
        result = self.result if self.result and self.status != "succeeded" else {}
        told = [each for name in ("doubts", "anomalies", "warnings") for each in result.get(name, [])]
        return [issue["message"] for issue in result.get("issues", [])] + told
