"""What a phase can ask of its workspace's memory. Recall may embed, so it belongs on the compute queue."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from agents.effects import Effect
from datamill.models.memories import FactText, Memory
from datamill.models.results import Recollection
from datamill.models.runs import Status


class Episode(BaseModel):
    """A past run. `outcome` is its answer, output or error, shortened. It says nothing of today's files."""

    run_id: UUID
    kind: str
    title: str
    status: Status
    stop_reason: str | None
    outcome: str
    finished_at: datetime


class Recalled(BaseModel):
    """Only what bears on the query, the best first."""

    facts: list[Recollection] = []
    episodes: list[Episode] = []


class Recall(Effect[Recalled]):
    """The facts that bear on a query or on the run's files, and past runs like it."""

    query: str


class Remember(Effect[Recollection]):
    """Save a fact. If the workspace has it already, that one is given, so this is safe to repeat.

    It is forgotten when the run is deleted, or one of its files.
    """

    text: FactText


class Experience(BaseModel):
    memories: list[Memory] = []


class RecallForFiles(Effect[Experience]):
    """The facts that bear on a question or on the run's files, and scripts for files of their shape."""

    question: str


class Kept(BaseModel):
    memory_id: UUID | None


class RememberScript(Effect[Kept]):
    """Keep a verified script, unless the run is a part of another or its files have been deleted."""

    question: str
    code: str
    files_read: list[str]
