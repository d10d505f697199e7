"""An operator's tool: it leaves a note in a folder, once a person has approved."""

import os
import uuid
from pathlib import Path

from pydantic import BaseModel, Field

from agents.effects import Perform
from agents.tools.registry import tool


class Note(BaseModel):
    subject: str = Field(max_length=200)
    text: str = Field(max_length=10_000)


class Left(BaseModel):
    file: str


@tool(scope="outbox:write", needs_approval=True, timeout_seconds=10)
def leave_note(arguments: Note, perform: Perform) -> Left:
    """Leave a note in the finance team's outbox."""
    folder = Path(os.environ.get("OUTBOX_FOLDER", Path.home() / "outbox"))
    folder.mkdir(exist_ok=True)
    path = folder / f"{uuid.uuid4()}.txt"
    path.write_text(f"{arguments.subject}\n\n{arguments.text}\n", encoding="utf-8")
    return Left(file=path.name)
