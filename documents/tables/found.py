"""A table as it was found in a file."""

from dataclasses import dataclass, field

import pyarrow as pa


@dataclass
class Found:
    data: pa.Table
    name: str | None = None
    title: str | None = None
    page: int | None = None
    notes: list[str] = field(default_factory=list)
    totals: pa.Table | None = None  # As written.
    written: pa.Table | None = None  # The text of the columns that could not settle their own meaning.
    oddities: list[str] = field(default_factory=list)
    column_oddities: dict[str, list[str]] = field(default_factory=dict)
