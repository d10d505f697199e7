"""How a sheet is shown, which calamine does not tell."""

from collections import Counter
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

from documents.content import Merge
from documents.excerpts import counted
from documents.readers.number_formats import Format


@dataclass
class Looks:
    """Rows and columns count from the sheet's corner, and from 0."""

    may_merge: bool = False  # Asking calamine for merged cells costs it a second pass.
    merged: list[Merge] = field(default_factory=list)  # Those that it cannot find.
    cells: list[tuple[int, int, Format]] = field(default_factory=list)  # By row and column.
    hidden_rows: int = 0
    uncalculated: int = 0

    def apply(self, rows: list[list[Any]], top: int = 0, left: int = 0) -> None:
        """Spell the numbers in `rows`, which start at `top` and `left`, as their formats show them."""
        # A column in one currency is plain numbers. In several, the signs keep them from being added up.
        signs = Counter(
            column for column, _ in {(at, f.text) for _, at, f in self.cells if f.kind == "money"}
        )
        for row, column, shown in self.cells:
            if shown.kind == "money" and signs[column] == 1:
                continue
            if 0 <= row - top < len(rows) and 0 <= column - left < len(rows[row - top]):
                value = rows[row - top][column - left]
                if type(value) in (int, float) and isfinite(value):
                    rows[row - top][column - left] = shown.show(value)

    def oddities(self) -> list[str]:
        said = []
        if self.uncalculated:
            said.append(
                f"{counted(self.uncalculated, 'formula')} with no saved result read as null. "
                "Open the workbook in a spreadsheet and save it to calculate them."
            )
        if self.hidden_rows:
            said.append(
                f"{counted(self.hidden_rows, 'row')} hidden or filtered out in the sheet: included here."
            )
        return said
