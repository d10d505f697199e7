from typing import Literal

from datamill.models.base import Label, Prose
from datamill.models.runs import RunRequest


class ResearchRequest(RunRequest):
    kind: Literal["research"] = "research"
    question: Prose
    model: Label | None = None
