"""Turns a script's `result` into plain JSON of a bounded size."""

import datetime
import json
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping, Set
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

BUDGET_BYTES = 1_000_000
DEPTH = 20
INTEGER_BITS = 14_000  # JSON parsers refuse more than 4,300 digits; longer integers become text.


def declare(result: object) -> dict[str, Any] | None:
    """The fields of a `Declared`."""
    if result is None:
        return None
    result = _unwrap(result)
    writer = Writer()
    if isinstance(result, Mapping):
        kind, value = "table", writer.table(["key", "value"], result.items())
    elif _is_table(result):
        kind, value = "table", writer.plain(result)
    else:
        value = writer.plain(str(result) if isinstance(result, bool | np.bool_) else result)
        if isinstance(value, list):
            kind = "list"
        else:
            kind = "text" if isinstance(value, str) or _is_time(result) else "number"
    return {"type": kind, "value": value, "truncated": writer.truncated}


class Writer:
    """Converts values until its budget is spent, so a huge result costs no more than a large one."""

    def __init__(self) -> None:
        self._left = BUDGET_BYTES
        self.truncated = False

    def plain(self, value: Any, depth: int = 0) -> Any:
        value = _unwrap(value)
        if depth > DEPTH:
            self.truncated = True
            return self._spend(None)
        if _is_table(value):
            return self.table(*_columns_and_rows(value), depth)
        if isinstance(value, Mapping):
            pairs = self._while_room(value.items())
            return {self._spend(_label(key)): self.plain(each, depth + 1) for key, each in pairs}
        if isinstance(value, Set) and not isinstance(value, type({}.keys()) | type({}.items())):
            value = _in_order(value)
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray | type):
            return [self.plain(each, depth + 1) for each in self._while_room(value)]
        return self._spend(_scalar(value))

    def table(self, columns: Iterable[Any], rows: Iterable[Iterable[Any]], depth: int = 0) -> Any:
        labels = [self._spend(_label(column)) for column in self._while_room(columns)]
        kept = []
        for row in self._while_room(rows):  # A row that is begun is finished, so all have one width.
            kept.append([self.plain(cell, depth + 1) for _, cell in zip(labels, row, strict=False)])
        return {"columns": labels, "rows": kept}

    def _while_room(self, values: Iterable[Any]) -> Iterator[Any]:
        self._left -= 4
        for value in values:
            if self._left <= 0:
                self.truncated = True
                return
            yield value

    def _spend(self, value: Any) -> Any:
        if isinstance(value, str):
            room = max(self._left, 0)
            kept = value[:room]
            while kept and len(json.dumps(kept)) - 2 > room:  # Escapes take up to 12 bytes a character.
                kept = kept[: len(kept) * 3 // 4]
            self.truncated |= len(kept) < len(value)
            self._left -= len(json.dumps(kept)) + 2
            return kept
        self._left -= len(repr(value)) + 2
        return value


def _unwrap(value: Any) -> Any:
    if isinstance(value, duckdb.DuckDBPyRelation):
        value = value.limit(BUDGET_BYTES).to_arrow_table()
    if isinstance(value, pa.Table):
        return value.slice(0, BUDGET_BYTES).to_pandas(integer_object_nulls=True)
    if isinstance(value, pa.Scalar):
        return value.as_py()
    if isinstance(value, np.matrix):  # Its rows are matrices again, without end.
        return np.asarray(value)
    if value is np.ma.masked:
        return None
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value


def _is_table(value: object) -> bool:
    return isinstance(value, pd.DataFrame) or (isinstance(value, pd.Series) and _has_labels(value))


def _has_labels(data: "pd.DataFrame | pd.Series[Any]") -> bool:
    """False where the index is only row numbers, perhaps filtered or sorted."""
    index = data.index
    if any(name is not None for name in index.names) or index.dtype.kind not in "iu":
        return True
    if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
        return False
    # A column of a frame has its own name. A Series made from a dict or by value_counts() does not.
    return isinstance(data, pd.Series) and data.name in (None, "count", "proportion")


def _columns_and_rows(data: "pd.DataFrame | pd.Series[Any]") -> tuple[list[Any], Iterable[Iterable[Any]]]:
    if isinstance(data, pd.Series):
        names, columns = ["value" if data.name is None else data.name], [data.array]
    else:
        names, columns = list(data.columns), [column.array for _, column in data.items()]
    if _has_labels(data):
        names = ["index" if name is None else name for name in data.index.names] + names
        columns = [data.index.get_level_values(level).array for level in range(data.index.nlevels)] + columns
    return names, zip(*columns, strict=True)


def _in_order(values: Iterable[Any]) -> list[Any]:
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=repr)


def _label(key: object) -> str:
    if isinstance(key, tuple):
        return " ".join(filter(None, map(_label, key)))
    plain = _scalar(key)
    return str(key if plain is None else plain)


def _is_time(value: object) -> bool:
    return isinstance(
        value, datetime.date | datetime.time | datetime.timedelta | np.datetime64 | np.timedelta64
    )


def _scalar(value: Any) -> str | int | float | None:
    if value is None or value is pd.NA:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if _is_time(value):
        return None if pd.isna(value) else _time(value)
    if isinstance(value, numbers.Real | Decimal):
        return _number(value)
    return value.decode(errors="replace") if isinstance(value, bytes | bytearray) else str(value)


def _time(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return str(value) if np.datetime_data(value.dtype)[0] in "YMD" else pd.Timestamp(value).isoformat()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _number(value: Any) -> str | int | float | None:
    if isinstance(value, Decimal) and not value.is_finite():
        return None
    if isinstance(value, numbers.Integral) or (isinstance(value, Decimal) and value == value.to_integral()):
        whole = int(value)
        return whole if whole.bit_length() <= INTEGER_BITS else str(Decimal(whole))
    number = float(str(value) if isinstance(value, np.floating) else value)  # float32 0.1 stays 0.1
    return number if math.isfinite(number) else None
