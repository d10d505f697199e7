"""The tables in a tree of objects and arrays, which is what JSON and XML are once parsed."""

import json
from collections.abc import Iterator
from typing import Any

from documents import limits
from documents.content import Grid, Records
from documents.readers import records, values

KEYS_AS_COLUMNS = 200  # A flat object with more keys is a list of pairs.


def tables(root: Any) -> list[Grid | Records]:
    """Every array of records is a table named by its path. The values around them are notes."""
    rest: records.Record = {}
    found = list(_search(root, (), rest))
    if not found and len(rest) > KEYS_AS_COLUMNS:
        return [Records(records.table({"key": key, "value": value} for key, value in rest.items()))]
    if not found:
        return [Records(records.table([rest]))] if rest else []
    notes = [f"{path}: {json.dumps(value, ensure_ascii=False)}" for path, value in rest.items()]
    if first := next((table for table in found if isinstance(table, Records)), None):
        first.notes = notes
    elif rest:
        found.append(Records(records.table([rest]), "other values"))
    return found


def _search(node: Any, path: tuple[str, ...], rest: records.Record) -> Iterator[Grid | Records]:
    limits.check_count(len(path), limits.NESTING, "levels of nesting")
    name = ".".join(path) or None
    if (table := _as_table(node, top=not path)) is not None:
        table.name = name
        yield table
    elif isinstance(node, dict) and node:
        for key, child in node.items():
            yield from _search(child, (*path, key), rest)
    elif path or node not in ([], {}):
        rest[name or "value"] = node


def _as_table(node: Any, top: bool) -> Grid | Records | None:
    if isinstance(node, list) and node:
        if top and all(_is_flat(row) for row in node):
            return values.grid(node)
        if top or any(isinstance(item, dict) for item in node):
            return Records(records.table(map(as_record, node)))
    if not isinstance(node, dict) or len(node) < 2:
        return None
    if rows := _named_rows(node):
        return Records(records.table(rows))
    children = list(node.values())
    if all(map(_is_flat, children)) and len({len(child) for child in children}) == 1 and len(children[0]) > 1:
        return Records(
            records.table(dict(zip(node, row, strict=True)) for row in zip(*children, strict=True))
        )
    if all(isinstance(child, dict) and child for child in children):
        return _from_mapping(node)
    return None


def as_record(item: Any) -> records.Record:
    return item if isinstance(item, dict) else {} if item is None else {"value": item}


def _is_flat(node: Any) -> bool:
    return isinstance(node, list) and not any(isinstance(item, dict | list) for item in node)


def _named_rows(node: records.Record) -> list[records.Record]:
    """`{"columns": [...], "data": [[...], ...]}`, as pandas and many APIs write."""
    names, rows = node.get("columns"), node.get("data", node.get("rows"))
    if not (isinstance(names, list) and _is_flat(names) and isinstance(rows, list)) or len(set(names)) < len(
        names
    ):
        return []
    if set(node) - {"columns", "data", "rows", "index"} or not all(
        isinstance(row, list) and len(row) == len(names) for row in rows
    ):
        return []
    found = [dict(zip(map(str, names), row, strict=True)) for row in rows]
    index = node.get("index")
    if isinstance(index, list) and len(index) == len(rows) and index != list(range(len(rows))):
        return [{"index": label, **record} for label, record in zip(index, found, strict=True)]
    return found


def _from_mapping(node: dict[str, records.Record]) -> Records | None:
    """Objects with much the same keys: records by id, or columns by row number as pandas writes them."""
    keys = list(dict.fromkeys(key for child in node.values() for key in child))
    if sum(map(len, node.values())) * 2 <= len(keys) * len(node) and len(node) <= KEYS_AS_COLUMNS:
        return None
    if keys == [str(number) for number in range(len(keys))]:
        return Records(
            records.table({name: column.get(key) for name, column in node.items()} for key in keys)
        )
    label = "key"
    while label in keys:
        label = "_" + label
    return Records(records.table({label: key, **child} for key, child in node.items()))
