"""Python values, from a workbook or a JSON array, as cell text that loses nothing."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CellError

from documents import limits
from documents.content import Grid, Merge
from documents.tables.cells import Mask
from documents.tables.numbers import EXACT

WORD, FLOAT, INTEGER, DAY, ERROR, OTHER = range(6)


class _Sorts(dict[type, int]):
    def __missing__(self, kind: type) -> int:
        return self.setdefault(kind, OTHER)


class _Texts(dict[object, str]):
    """Times and booleans repeat, so each is spelled once."""

    def __missing__(self, value: object) -> str:
        return self.setdefault(value, _text(value))


def grid(rows: list[list[Any]], merged: Sequence[Merge] = ()) -> Grid:
    width = max(map(len, rows))
    limits.check_count(width * len(rows), limits.SHEET_CELLS, "cells")
    rows = [row + [""] * (width - len(row)) for row in rows] if min(map(len, rows)) < width else rows
    _fill_down(rows, merged)
    cells = np.fromiter(chain.from_iterable(rows), object, width * len(rows)).reshape(len(rows), width)
    sort = _Sorts({str: WORD, float: FLOAT, int: INTEGER, date: DAY, CellError: ERROR}).__getitem__
    sorts = np.frombuffer(bytes(map(sort, map(type, chain.from_iterable(rows)))), np.uint8).reshape(
        cells.shape
    )
    columns = [_column(cells[:, index], sorts[:, index]) for index in range(width)]
    return Grid(
        [pa.chunked_array([text]) for text, _ in columns],
        stored=[pa.chunked_array([numeric]) for _, numeric in columns],
        merged=list(merged),
    )


def _fill_down(rows: list[list[Any]], merged: Sequence[Merge]) -> None:
    """A label merged over several rows belongs to each. An amount does not, or it would be counted again."""
    for (top, left), (bottom, right) in merged:
        label = rows[top][left]
        if left == right and (not isinstance(label, int | float) or (left == 0 and label == int(label))):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = label


def _column(cells: NDArray[np.object_], sorts: NDArray[np.uint8]) -> tuple[pa.Array, Mask]:
    """The text, and where it stands for a number."""
    numeric, integers, days, errors = (sorts == sort for sort in (FLOAT, INTEGER, DAY, ERROR))
    numeric[integers] = np.abs(cells[integers]) < EXACT
    others = ~(numeric | days | errors) & (sorts != WORD)
    cells[others] = np.fromiter(map(_Texts().__getitem__, cells[others]), object)
    cells[errors] = [error.value for error in cells[errors]]
    numbers = np.zeros(len(cells))
    numbers[numeric] = cells[numeric]
    # Arrow writes the shortest text that reads back as the same number, but a long one with an exponent.
    whole = numeric & (numbers == np.floor(numbers)) & (np.abs(numbers) < EXACT)
    text = pa.array(cells, pa.string(), mask=numeric | days)
    for where, source, kind in (
        (whole, numbers, pa.int64()),
        (numeric & ~whole, numbers, pa.float64()),
        (days, cells, pa.date32()),
    ):
        if where.any():
            text = pc.replace_with_mask(text, where, pa.array(source[where], kind).cast(pa.string()))
    return text, numeric


def _text(value: object) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' if value < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
