"""Records as flat tables: one of the files, and one for each list of objects, such as line items.

Rows wait on disk until all are known, since any record may bring a new column.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

FILES = "files"
OWN_COLUMNS = ("file", "status", "error", "issues", "corrected", "row")
NOT_FLATTENED = ("evidence", "original")


class Table:
    def __init__(self, spool: IO[str]) -> None:
        self._spool = spool
        self._types: dict[str, set[type]] = {}
        self.longest: dict[str, int] = {}

    def add(self, row: dict[str, Any]) -> None:
        # Spreadsheets and Parquet would round a longer integer or refuse it.
        row = {
            name: str(cell) if isinstance(cell, int) and abs(cell) >= 10**15 else cell
            for name, cell in row.items()
        }
        for column, value in row.items():
            self._types.setdefault(column, set()).update(() if value is None else [type(value)])
            if isinstance(value, str):
                self.longest[column] = max(len(value), self.longest.get(column, 0))
        self._spool.write(json.dumps(row) + "\n")

    @property
    def columns(self) -> dict[str, set[type]]:
        """A null object's column gives way to the columns of its fields."""
        parents = {column.rpartition(".")[0] for column in self._types}
        return {column: types for column, types in self._types.items() if types or column not in parents}

    def rows(self) -> Iterator[list[Any]]:
        self._spool.seek(0)
        columns = list(self.columns)
        return ([row.get(column) for column in columns] for row in map(json.loads, self._spool))


@contextmanager
def tabulated(records: Iterable[dict[str, Any]], *, keep_lists: bool) -> Iterator[dict[str, Table]]:
    """With `keep_lists`, the table of files also holds each list of objects as JSON text."""
    with ExitStack() as spools:
        tables: dict[str, Table] = {}

        def table(name: str) -> Table:
            if name not in tables:
                tables[name] = Table(spools.enter_context(tempfile.TemporaryFile("w+", encoding="ascii")))
            return tables[name]

        files = table(FILES)
        for record in records:
            row = {}
            for column, value in _cells(_promoted(record)):
                if _is_rows(value):
                    inner = table(f"data.{column}" if column == FILES else column)
                    for number, each in enumerate(value, 1):
                        cells = _cells(_apart(each))
                        inner.add(
                            {"file": record["file"], "row": number}
                            | {name: _flat(cell) for name, cell in cells}
                        )
                if keep_lists or not _is_rows(value):
                    row[column] = _flat(value)
            files.add(row)
        yield tables


def _promoted(record: dict[str, Any]) -> dict[str, Any]:
    """Extracted fields become columns, and a parsed file's tables become rows of numbered cells."""
    flat = {name: value for name, value in record.items() if name not in ("data", *NOT_FLATTENED)}
    if "tables" in flat:
        flat["tables"] = [
            {"table": number, **{str(column): cell for column, cell in enumerate(row, 1)}}
            for number, table in enumerate(flat["tables"], 1)
            for row in [table["columns"], *table["rows"]]
        ]
    return flat | _apart(record.get("data", {}))


def _apart(fields: dict[str, Any]) -> dict[str, Any]:
    return {f"data.{name}" if name in OWN_COLUMNS else name: value for name, value in fields.items()}


def _cells(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _flat(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if all(isinstance(each, str) and "\n" not in each for each in value):
        return "\n".join(value) or None
    return json.dumps(value, ensure_ascii=False)
