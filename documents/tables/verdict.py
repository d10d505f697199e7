"""What a column of text turned out to hold, and the choices that can decide it."""

from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa

from documents.content import Mark
from documents.excerpts import clip


@dataclass(frozen=True)
class Choices:
    """They apply only where a column's own values leave the question open."""

    decimal: Mark | None = None
    dayfirst: bool | None = None
    lenient: bool = False


@dataclass
class Verdict:
    values: pa.ChunkedArray | None  # None when the column stays text.
    oddities: list[str] = field(default_factory=list)
    proves: Choices = field(default_factory=Choices)  # What it shows of the file's conventions.
    needs: Literal["decimal", "dayfirst", "lenient"] | None = None  # The choice that would convert it.
    assumed: bool = False  # Converted by a convention that a caller may overrule.
    example: str = ""  # A value that shows what is open.


def quoted(values: pa.ChunkedArray, count: int = 3) -> str:
    return ", ".join(repr(clip(value, 30)) for value in values[:1000].unique()[:count].to_pylist())
