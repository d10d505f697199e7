"""A table as it was found in a file."""

from dataclasses import dataclass, field

import pyarrow as pa

from documents.tables.verdict import Verdict

# Keys of Arrow metadata, which is how these facts reach `load_table` through a bundle.
JSON = b"json"  # On a field: its text is JSON, to be loaded as Python objects.
PROBLEM = b"problem"  # On a table: why it loads only with lenient=True.


@dataclass
class Found:
    names: list[str]
    cells: list[pa.ChunkedArray]  # As written. A column's text is let go once nothing can change its type.
    verdicts: list[Verdict]
    stored: list[pa.ChunkedArray | None]
    json: frozenset[str] = frozenset()
    name: str | None = None
    source: int = 0  # Which of the reader's grids or records it comes from.
    title: str | None = None
    page: int | None = None
    notes: list[list[str]] = field(default_factory=list)
    totals: "Found | None" = None
    oddities: list[str] = field(default_factory=list)
    problem: str | None = None

    @property
    def rows(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    @property
    def data(self) -> pa.Table:
        values = [
            cells if verdict.values is None else verdict.values
            for cells, verdict in zip(self.cells, self.verdicts, strict=True)
        ]
        fields = [
            pa.field(name, column.type, metadata={JSON: b"1"} if name in self.json else None)
            for name, column in zip(self.names, values, strict=True)
        ]
        return pa.table(values, schema=pa.schema(fields, {PROBLEM: self.problem} if self.problem else None))

    @property
    def written(self) -> pa.Table | None:
        """The text of the columns whose type depends on a choice, each with its marks of stored numbers."""
        columns = {
            name: pa.table(
                {"cells": cells, **({} if stored is None else {"stored": stored})}
            ).to_struct_array()
            for name, cells, stored, verdict in zip(
                self.names, self.cells, self.stored, self.verdicts, strict=True
            )
            if verdict.needs or verdict.assumed
        }
        return pa.table(columns) if columns else None
