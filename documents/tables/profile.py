"""What a table holds, measured over all of it."""

import json
import re
from datetime import datetime, time

import pyarrow as pa
import pyarrow.compute as pc

from documents.excerpts import clip, first
from documents.models import Column, Table
from documents.tables import repeats
from documents.tables.cells import each
from documents.tables.found import Found
from documents.tables.verdict import Verdict

SMALL = 30, 2000  # The rows and characters of a table that is shown whole.
DICTIONARY = 200, 10_000
LISTED = 12  # Up to this many distinct values are all shown.
DATE_NAME = re.compile(r"(?i)date|datum|fecha|day|timestamp|joined|hired|created|updated|_at$")
COUNTED = 100_000
TYPES = {
    "int": pa.types.is_integer,
    "float": pa.types.is_floating,
    "bool": pa.types.is_boolean,
    "date": pa.types.is_date,
    "datetime": pa.types.is_timestamp,
    "time": pa.types.is_time,
    "duration": pa.types.is_duration,
    "text": lambda kind: pa.types.is_string(kind) or pa.types.is_large_string(kind),
    "bytes": lambda kind: pa.types.is_binary(kind) or pa.types.is_large_binary(kind),
    "empty": pa.types.is_null,
}
RANGED = ("int", "float", "date", "datetime", "time", "duration")


def profile(found: Found, selector: str | int, detailed: int) -> Table:
    data = found.data
    shown = range(min(detailed, data.num_columns))
    others = found.names[detailed:]
    totals = _rows(found.totals.data[:4].select(shown), 60) if found.totals else []
    return Table(
        selector=selector,
        title=found.title and clip(found.title, 300),
        page=found.page,
        rows=len(data),
        column_count=data.num_columns,
        columns=each(lambda index: _column(found, index, data[index]), shown, len(data)),
        other_columns=[clip(name, 60) for name in first(others, 3 * detailed, 60)],
        preview=_preview(data.select(shown)),
        notes=_notes([" | ".join(cells) for cells in found.notes]),
        total_count=found.totals.rows if found.totals else 0,
        totals=[clip(" | ".join(row), 300) for row in totals],
        oddities=first([*filter(None, [found.problem]), *repeats.remarks(data), *found.oddities], 8, 500),
    )


def type_name(kind: pa.DataType) -> str:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return "list" if pa.types.is_null(kind.value_type) else f"list of {type_name(kind.value_type)}"
    return next((name for name, test in TYPES.items() if test(kind)), "object")


def show(value: object, length: int) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        value = value.date()
    if isinstance(value, float):
        value = f"{value:.12g}"
    return clip(
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value),
        length,
    )


def _column(found: Found, index: int, values: pa.ChunkedArray) -> Column:
    name, verdict = found.names[index], found.verdicts[index]
    kind = "empty" if 0 < values.null_count == len(values) else type_name(values.type)
    column = Column(name=clip(name, 200), type=kind, nulls=values.null_count)
    column.oddities = first([*_assumption(found, index, verdict), *verdict.oddities], 4, 300)
    if name in found.json:
        column.type, column.empty_lists = "object", pc.sum(pc.equal(values, "[]")).as_py() or 0
        column.samples = [
            show(text, 300) for text in values.filter(pc.not_equal(values, "[]"))[:2].to_pylist()
        ]
        return column
    if kind.startswith("list"):
        column.empty_lists = pc.sum(pc.equal(pc.list_value_length(values), 0)).as_py() or 0
        values = pc.list_flatten(values)
    if pa.types.is_nested(values.type) or kind == "object":
        column.samples = [show(value, 300) for value in values.drop_null()[:2].to_pylist()]
    elif values.null_count < len(values):
        _measure(column, values)
    if (
        kind in ("int", "float")
        and len(values)
        and DATE_NAME.search(name)
        and 20_000 < pc.min(values).as_py() <= pc.max(values).as_py() < 60_000
    ):
        column.oddities.append('may be spreadsheet dates: pd.to_datetime(x, unit="D", origin="1899-12-30")')
    return column


def _assumption(found: Found, index: int, verdict: Verdict) -> list[str]:
    if not verdict.assumed or verdict.values is None:
        return []
    cells = found.cells[index]
    row = pc.index(pc.match_substring(cells, verdict.example), True).as_py()
    example = f"{cells[row].as_py()} → {show(verdict.values[row].as_py(), 40)}"
    return [] if any(example in oddity for oddity in verdict.oddities) else [example]


def _measure(column: Column, values: pa.ChunkedArray) -> None:
    kind = type_name(values.type)
    if kind == "float":
        column.nulls += pc.sum(pc.is_nan(values)).as_py()
    if kind in RANGED:
        bounds = pc.min_max(values.cast(pa.int64()) if kind == "duration" else values)
        column.minimum, column.maximum = (
            show(bounds[end].cast(values.type).as_py(), 40) for end in ("min", "max")
        )
    # Counting the values of a huge column of ids would cost more memory than the table.
    if len(values) > 10 * COUNTED and len(pc.unique(values[: 2 * COUNTED])) > COUNTED:
        common = values[: 2 * COUNTED].drop_null()[:3]
    else:
        counts = pc.value_counts(values.drop_null())
        column.distinct = len(counts)
        order = pc.array_sort_indices(counts.field("counts"), order="descending")
        listed = LISTED * 3 if kind == "text" and len(counts) * 3 < len(values) else LISTED
        common = counts.field("values").take(order[: listed if len(counts) <= listed else 4])
        if kind in RANGED and len(counts) <= listed:
            common = common.sort()
    column.samples = [show(value, 70) for value in common.to_pylist()]
    if sum(map(len, column.samples)) > 700:
        column.samples = column.samples[:4]


def _rows(data: pa.Table, length: int) -> list[list[str]]:
    columns = [[show(value, length) for value in column.to_pylist()] for column in data.columns]
    return [list(row) for row in zip(*columns, strict=True)]


def _preview(data: pa.Table) -> list[list[str]]:
    most_rows, most_characters = DICTIONARY if _is_dictionary(data) else SMALL
    if len(data) <= most_rows:
        rows = _rows(data, most_characters + 1)
        if sum(len(cell) + 1 for row in rows for cell in row) <= most_characters:
            return rows
    return _rows(data[: min(2 if data.num_columns <= 12 else 1, len(data) - 1)], 50)


def _is_dictionary(data: pa.Table) -> bool:
    """A table that explains other data, and so is of use only whole."""
    explains = any(
        re.search(r"(?i)descri|definition|meaning|beschreibung", name) for name in data.column_names
    )
    return explains and bool(
        re.match(r"(?i)column|field|variable|attribute|name|term|code|key", data.column_names[0])
    )


def _notes(lines: list[str]) -> list[str]:
    return first(lines, 12, 700 if len(lines) <= 6 else 350)
