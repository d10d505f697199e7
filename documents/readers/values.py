"""Python values, from a workbook or a JSON array, as cell text that loses nothing."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from documents.content import Grid
from documents.tables.numbers import EXACT


def grid(rows: Sequence[Sequence[object]]) -> Grid:
    columns, stored = [], []
    for values in zip_longest(*rows, fillvalue=""):
        text, numeric = _column(values)
        columns.append(pa.chunked_array([text]))
        stored.append(pa.chunked_array([pa.array(numeric)]))
    return Grid(columns, stored=stored)


def _column(values: Sequence[object]) -> tuple[pa.Array, np.ndarray]:
    numeric = np.array(
        [type(value) is float or (type(value) is int and abs(value) < EXACT) for value in values]
    )
    cells = np.fromiter(values, object, len(values))
    numbers = cells[numeric].astype(float)
    whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < EXACT)
    # Arrow writes the shortest text that reads back as the same number, but long whole ones with an exponent.
    spelled = pa.array(numbers).cast(pa.string())
    spelled = pc.replace_with_mask(
        spelled, pa.array(whole), pa.array(numbers[whole].astype(np.int64)).cast(pa.string())
    )
    others = pa.array(
        [value if type(value) is str else _text(value) for value in cells[~numeric]], pa.string()
    )
    order = np.argsort(np.argsort(~numeric, kind="stable"), kind="stable")
    return pa.concat_arrays([spelled, others]).take(order), numeric


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' if value < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
