"""What each kind of run gives."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import JsonValue

from datamill.models.base import Resource


class Artifact(Resource):
    """A file that a script wrote."""

    name: str
    size: int
    sha256: str
    media_type: str


class Declared(Resource):
    """A script's `result` variable. A table is `{"columns": [...], "rows": [[...]]}`."""

    type: Literal["number", "text", "list", "table"]
    value: JsonValue
    truncated: bool = False


class ScriptError(Resource):
    type: str
    message: str
    traceback: str = ""


class ScriptResult(Resource):
    stdout: str = ""
    stderr: str = ""
    declared: Declared | None = None
    artifacts: list[Artifact] = []
    files_read: list[str] = []
    error: ScriptError | None = None
    limit: str | None = None


class Recollection(Resource):
    """A memory that a run was shown: a fact, or the question of a verified script."""

    id: UUID
    kind: Literal["fact", "script"]
    text: str
    run_id: UUID | None  # The run that it came from. None for a fact that a person saved.
    created_at: datetime


class AnalysisResult(ScriptResult):
    """The answer and the script behind it. Where `verified` is false, `doubts` says why."""

    answer: str | None = None
    explanation: str = ""
    verified: bool = False
    answerable: bool = True
    doubts: list[str] = []
    code: str = ""
    plan: list[str] = []
    memories: list[Recollection] = []


class RecipeResult(ScriptResult):
    """`inputs` has the file that stood for each of the recipe's. With `mismatches` there is no result."""

    recipe: str
    inputs: dict[str, str] = {}
    mismatches: list[str] = []
    anomalies: list[str] = []


class Difference(Resource):
    step: int
    phase: str
    where: str
    recorded: str
    replayed: str


class ReplayResult(Resource):
    identical: bool
    steps: int
    difference: Difference | None = None
