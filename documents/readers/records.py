"""Records, from JSON, XML or SQLite, as a table. They are converted in batches, so memory stays flat."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from documents import limits
from documents.tables.found import JSON
from documents.tables.numbers import unambiguous

Record = dict[str, Any]
BATCH = 20_000
FLATTENED_KEYS = 100  # An object with more keys than this is a mapping, and stays one value.
NESTED = pa.large_string()  # Stands for JSON text until the table is put together.


def table(records: Iterable[Record], names: Iterable[str] = ()) -> pa.Table:
    """Nested objects become columns named `outer.inner`."""
    chunks: dict[str, list[pa.Array]] = {name: [] for name in names}
    flattened: dict[str, bool] = {}
    stream, height = iter(records), 0
    while batch := list(islice(stream, BATCH)):
        for name, values in _columns(batch, "", flattened):
            column = chunks.setdefault(name, [])
            column += [pa.nulls(height - sum(map(len, column))), _array(values)]
            limits.check_count(len(chunks), limits.COLUMNS, "columns")
            limits.check_count(len(chunks) * (height + len(batch)), limits.CELLS, "cells")
        height += len(batch)
    fields, columns = [], []
    for name, column in chunks.items():
        joined = _joined([*column, pa.nulls(height - sum(map(len, column)))])
        nested = joined.type == NESTED
        fields.append(pa.field(name, joined.type, metadata={JSON: b"1"} if nested else None))
        columns.append(joined)
    return pa.table(columns, schema=pa.schema(fields))


def _columns(batch: list[Record], prefix: str, flattened: dict[str, bool]) -> Iterator[tuple[str, list[Any]]]:
    limits.check_count(prefix.count("\0"), limits.NESTING, "levels of nesting")
    keys = dict.fromkeys(chain.from_iterable(batch))
    limits.check_count(len(keys), limits.COLUMNS, "columns")
    for key in keys:
        values = [record.get(key) for record in batch]
        path = prefix + key
        objects = [value for value in values if type(value) is dict]
        if objects and path not in flattened:
            inner = set(chain.from_iterable(objects))
            clash = any(f"{key}.{name}" in keys for name in inner)
            flattened[path] = 0 < len(inner) <= FLATTENED_KEYS and not clash
        if objects and flattened[path]:
            yield from _columns(
                [value if type(value) is dict else {} for value in values], path + "\0", flattened
            )
            values = [None if type(value) is dict else value for value in values]
        if not flattened.get(path) or any(value is not None for value in values):
            yield path.replace("\0", "."), values


def _array(values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    inner = set(map(type, chain.from_iterable(filter(None, values)))) if kinds == {list} else kinds
    if inner & {dict, list} or (kinds == {list} and len(inner) > 1 and inner != {int, float}):
        return _as_json(values)
    try:
        if len(inner) <= 1 or inner == {int, float}:
            return pa.array(values, from_pandas=True)
    except UnicodeEncodeError:  # Half an emoji, left by a program that cut a text short.
        return _array(json.loads(_encodable(json.dumps(values, ensure_ascii=False))))
    except (OverflowError, pa.ArrowInvalid):  # An integer that no column of numbers holds exactly.
        if kinds == {list}:
            return _as_json(values)
    return _as_text(values)


def _as_json(values: list[Any]) -> pa.Array:
    return pa.array(
        [None if value is None else _encodable(json.dumps(value, ensure_ascii=False)) for value in values],
        NESTED,
    )


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _as_text(values: list[Any]) -> pa.Array:
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex()
    return unambiguous(str(value)) if isinstance(value, float) else str(value)


def _joined(chunks: list[pa.Array]) -> pa.ChunkedArray:
    """One type for batches that disagree: the same that a single batch of them all would get."""
    kinds = {chunk.type for chunk in chunks} - {pa.null()}
    if len(kinds) > 1:
        return pa.chunked_array([_array(_values(chunks))])
    kind = kinds.pop() if kinds else pa.null()
    return pa.chunked_array(
        [chunk if chunk.type == kind else pa.nulls(len(chunk), kind) for chunk in chunks if len(chunk)], kind
    )


def _values(chunks: list[pa.Array]) -> list[Any]:
    return [
        json.loads(value) if chunk.type == NESTED and value else value
        for chunk in chunks
        for value in chunk.to_pylist()
    ]
