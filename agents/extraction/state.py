"""What an extraction, or one of its parts, remembers between steps."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from agents.extraction.conventions import Conventions
from agents.extraction.findings import Findings
from agents.extraction.source import Part, Source
from datamill.models.results import Artifact


class Task(BaseModel):
    source: Source
    conventions: Conventions
    part: Part

    @property
    def scans(self) -> list[int]:
        return sorted({line.page for line in self.part.own}.intersection(self.source.scans))

    def narrowed(self, part: Part) -> "Task":
        """With no more about the file than a part needs."""
        scans = sorted({line.page for line in part.lines}.intersection(self.source.scans))
        source = self.source.model_copy(update={"scans": scans, "unread": {}})
        return Task(source=source, conventions=self.conventions, part=part)


class Work(BaseModel):
    """`faults` are those of `reply`, which gets one repair."""

    model_config = ConfigDict(serialize_by_alias=True)

    name: str
    json_schema: dict[str, Any] = Field(alias="schema")
    rules: list[str] = []
    locale: str | None = None
    is_part: bool = False
    given: Task | None = None
    pictures: dict[int, Artifact] | None = None
    reply: str | None = None
    faults: list[str] = []
    findings: Findings | None = None

    @property
    def task(self) -> Task:
        assert self.given, "The file is read first."
        return self.given

    @property
    def found(self) -> Findings:
        assert self.findings, "The model is asked first."
        return self.findings
