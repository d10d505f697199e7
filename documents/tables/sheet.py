"""A grid with the kind of each cell: what the search for tables looks at."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from documents.content import Merge
from documents.tables.cells import EMPTY, NUMBER, TEXT, Kinds, Mask, Rows, pick

SAMPLE = 60  # Rows that are enough to tell what a column holds.
FEW = 8  # Rows that may be a summary or an export's details rather than a table.


@dataclass
class Sheet:
    columns: list[pa.ChunkedArray]
    kinds: Kinds
    merged: list[Merge]
    left: int = 0  # Of this part, in the whole grid.

    @cached_property
    def filled(self) -> NDArray[np.int32]:
        """How many cells each row uses."""
        counts: NDArray[np.int32] = (self.kinds != EMPTY).sum(axis=1, dtype=np.int32)
        return counts

    def part(self, start: int, stop: int) -> "Sheet":
        return Sheet(self.columns[start:stop], self.kinds[:, start:stop], self.merged, self.left + start)

    def row(self, row: int) -> list[str]:
        return [
            cells[row].as_py() if kind else ""
            for cells, kind in zip(self.columns, self.kinds[row], strict=True)
        ]

    def said(self, row: int) -> list[str]:
        """The row's cells that are not empty."""
        return [self.columns[column][row].as_py() for column in np.flatnonzero(self.kinds[row])]

    def used(self, rows: Rows) -> Mask:
        if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
            return np.asarray(self.kinds[rows[0] : rows[-1] + 1].any(axis=0))
        return np.asarray(self.kinds[rows].any(axis=0))

    def figure_columns(self, rows: Rows) -> Mask:
        """The columns that hold more numbers and dates than words."""
        kinds = self.kinds[rows[:SAMPLE]]
        return np.asarray((kinds >= NUMBER).sum(axis=0) > (kinds == TEXT).sum(axis=0))

    def signs(self, rows: Rows, figures: Mask) -> set[tuple[int, str]]:
        """Money under a column of counts is a summary, not more of the column."""
        return {
            (int(column), sign)
            for column in np.flatnonzero(figures)
            for sign in re.findall("[$€£%]", "".join(pick(self.columns[column], rows).to_pylist()))
        }

    def has_figures(self, row: int) -> bool:
        return bool((self.kinds[row] >= NUMBER).any())
