"""Table cells as documents have them: with spans, superscripts and signs set apart from their figures."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from documents import limits
from documents.content import Grid

CURRENCY_SIGNS = frozenset("$€£¥₹")
FIGURE = re.compile(r"[^\w]{0,3}(?:[A-Z]{3} ?)?\d[\d\s.,'’/:-]*(?:[^\w]{0,3}| ?[A-Z]{3})")


@dataclass(slots=True)
class Cell:
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1


def raised(text: str) -> str:
    """A superscript, marked so that a power or a footnote's number never joins the figure before it."""
    plain = text in ("st", "nd", "rd", "th") or not any(map(str.isalnum, text))
    return text if plain else f"^{text}"


@lru_cache(4096)
def is_figure(text: str) -> bool:
    return FIGURE.fullmatch(text) is not None


def is_sign_of(text: str, following: str) -> bool:
    """Accounts set a currency sign apart from its figure, at the cell's far left or in a cell of its own."""
    return text in CURRENCY_SIGNS and following.lstrip("(-")[:1].isdigit()


def rows_of(cells: Iterable[Cell]) -> list[list[str]]:
    """A spanning cell's text stands in its first row and column."""
    filled = [cell for cell in cells if cell.text]
    height = max((cell.row + cell.rows for cell in filled), default=0)
    width = max((cell.column + cell.columns for cell in filled), default=0)
    limits.check_count(width * height, limits.SHEET_CELLS, "cells in a table")
    rows = [[""] * width for _ in range(height)]
    for cell in filled:
        rows[cell.row][cell.column] = f"{rows[cell.row][cell.column]} {cell.text}".lstrip()
    return rows


def table_rows(cells: list[Cell]) -> list[list[str]]:
    """Under the header, a label that spans rows stands in each. An amount stands once, to keep sums right."""
    rows = rows_of(cells)
    for cell in cells:
        if cell.rows > 1 and cell.row > 0 and (cell.column == 0 or not is_figure(cell.text)):
            for row in rows[cell.row + 1 : cell.row + cell.rows]:
                row[cell.column] = row[cell.column] or cell.text
    return rows


def compact(cells: Iterable[Cell]) -> list[Cell]:
    """Without the rows and columns in which no text starts: documents use them as spacing."""
    filled = [cell for cell in cells if cell.text]
    ends: dict[int, int] = {}
    for cell in filled:
        ends[cell.row] = min(ends.get(cell.row, cell.row + cell.rows), cell.row + cell.rows)
    # A row whose cells all reach into the next one is not seen as a row.
    rows = [row for row, after in pairwise([*sorted(ends), math.inf]) if ends[int(row)] <= after]
    columns = sorted({cell.column for cell in filled})
    packed = []
    for cell in filled:
        top, bottom = bisect_left(rows, cell.row), bisect_left(rows, cell.row + cell.rows)
        left, right = bisect_left(columns, cell.column), bisect_left(columns, cell.column + cell.columns)
        packed.append(Cell(cell.text, top, left, max(bottom - top, 1), right - left))
    return packed


def grid(cells: Iterable[Cell], *, page: int | None = None, title: str | None = None) -> Grid:
    packed = compact(cells)
    table = Grid.from_rows(table_rows(packed), page=page, title=title)
    table.merged = [
        ((cell.row, cell.column), (cell.row + cell.rows - 1, cell.column + cell.columns - 1))
        for cell in packed
        if cell.rows * cell.columns > 1
    ]
    return table
