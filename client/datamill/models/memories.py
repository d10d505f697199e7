"""What a workspace remembers."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from datamill.models.base import Prose, Request
from datamill.models.events import Payload
from datamill.models.results import Recollection

MemoryKind = Literal["fact", "script"]
FactText = Annotated[Prose, Field(max_length=2000)]


class SaveFact(Request):
    text: FactText
    workspace_id: UUID | None = None


class Memory(Recollection):
    """A script's `text` is the question that it answered, and `files` names the first of those it read."""

    code: str | None = None
    files: list[str] = []


class MemoriesRecalled(Payload):
    type = "memory.recalled"
    memories: list[Recollection]
