"""A batch in each file format. Text stays text in all of them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import IO, Any

from app.exports.tables import Table
from datamill.cells import inert

SHEET_ROWS = 1_048_575  # under the heading
CELL_CHARACTERS = 16_000  # Excel's limit is 32,767 UTF-16 units, and a character may take two.
ROWS_A_GROUP = 2000
CHUNK_CHARACTERS = 64_000


def json_lines(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    """Many to a chunk, since to send a short line costs more than to make it."""
    chunk = ""
    for record in records:
        chunk += json.dumps(record, ensure_ascii=False) + "\n"
        if len(chunk) >= CHUNK_CHARACTERS:
            yield chunk
            chunk = ""
    yield chunk


def write_csv(table: Table, out: IO[bytes]) -> None:
    text = io.TextIOWrapper(out, encoding="utf-8", newline="")
    csv.writer(text).writerows(map(inert, row) for row in chain([list(table.columns)], table.rows()))
    text.detach()


def write_parquet(table: Table, out: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = {frozenset([bool]): pa.bool_(), frozenset([int]): pa.int64()}
    kinds |= dict.fromkeys([frozenset([float]), frozenset([int, float])], pa.float64())
    schema = pa.schema(
        [(name, kinds.get(frozenset(types), pa.string())) for name, types in table.columns.items()]
    )
    rows = table.rows()
    with pq.ParquetWriter(out, schema) as writer:
        while group := list(islice(rows, ROWS_A_GROUP)):
            columns = [
                [cell if cell is None or field.type != pa.string() else str(cell) for cell in column]
                for field, column in zip(schema, zip(*group, strict=True), strict=True)
            ]
            writer.write_batch(pa.record_batch(columns, schema=schema))


def write_xlsx(tables: dict[str, Table], out: IO[bytes]) -> None:
    import xlsxwriter

    literal = {"strings_to_formulas": False, "strings_to_urls": False, "strings_to_numbers": False}
    with xlsxwriter.Workbook(out, {"constant_memory": True, "use_zip64": True, **literal}) as book:
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            heading, rows = _within_cells(table)
            for number, row in enumerate(chain(rows, [] if table.columns else [[]])):
                if number % SHEET_ROWS == 0:
                    sheet = book.add_worksheet(_sheet_name(name, book.sheetnames))
                    sheet.freeze_panes(1, 1)
                    sheet.set_column(0, max(0, len(heading) - 1), 18)
                    _write_row(sheet, 0, heading, bold)
                _write_row(sheet, number % SHEET_ROWS + 1, row)


def _write_row(sheet: Any, number: int, row: list[Any], style: Any = None) -> None:
    for column, cell in enumerate(row):
        if isinstance(cell, str):
            sheet.write_string(number, column, cell, style)  # `write` would still run `{=...}`.
        elif cell is not None:
            sheet.write(number, column, cell)


def _within_cells(table: Table) -> tuple[list[str], Iterator[list[Any]]]:
    """Text that is too long for a cell goes on in further columns."""
    spans = [range(0, max(1, table.longest.get(name, 0)), CELL_CHARACTERS) for name in table.columns]
    heading = [
        f"{name} ({part})" if part > 1 else name
        for name, span in zip(table.columns, spans, strict=True)
        for part in range(1, len(span) + 1)
    ]

    def piece(cell: Any, start: int) -> Any:
        if isinstance(cell, str):
            return cell[start : start + CELL_CHARACTERS] or None
        return None if start else cell

    rows = (
        [piece(cell, start) for cell, span in zip(row, spans, strict=True) for start in span]
        for row in table.rows()
    )
    return heading, rows


def _sheet_name(name: str, taken: Any) -> str:
    plain = re.sub(r"[\[\]:*?/\\']", "_", name)[:26] or "_"
    names = chain([plain], (f"{plain} ({number})" for number in count(2)))
    return next(each for each in names if each.lower() not in {"history", *map(str.lower, taken)})
