"""CSV and TSV, parsed by Arrow. Only the rows that it cannot take go through Python."""

import csv
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from documents import limits
from documents.content import Content, Grid, Unreadable
from documents.readers import dialects, encoding
from documents.readers.dialects import Dialect

OPENING = 1 << 18
BLOCK_BYTES = 2 * limits.MIB  # Also the longest row that Arrow can take.
BATCH_ROWS = 50_000
BLANK = "The file is empty but for spaces. Save or export it again."


def read(path: Path) -> Content:
    codec, start = opening(path)
    if not start.strip():
        raise Unreadable(BLANK)
    dialect = dialects.sniff(start)
    hinted = bool(dialects.HINT.match(start))
    widths = Counter(len(row) for row in dialect.sample(start) if row)
    width, count = widths.most_common(1)[0]
    limits.check_count(max(widths), limits.COLUMNS, "columns")
    regular = count * 2 > widths.total() and not (dialect.padded or hinted)
    grid = (regular and _by_arrow(path, codec, dialect, width)) or _by_python(path, codec, dialect, hinted)
    _check_quotes(grid, path, codec, dialect)
    if '="' in start:  # Exports write ="007" so that spreadsheets keep the zeros.
        grid.columns = [pc.replace_substring_regex(cells, '^="([^"]*)"$', r"\1") for cells in grid.columns]
    grid.comma_separated = dialect.separator == "," or (
        '"' in start and dialect.separator == dialects.SINGLE_COLUMN
    )
    if start.startswith('"'):
        _unquote_after_marks(grid)
        _shift_header_past_row_names(grid, start, dialect)
        grid = split_lines(grid)
    warnings = [] if codec.startswith("utf") else [f"Not UTF-8: read as {codec}."]
    return Content("tsv" if dialect.separator == "\t" else "csv", tables=[grid], warnings=warnings)


def opening(path: Path) -> tuple[str, str]:
    """The file's encoding, and its first lines."""
    with path.open("rb") as file:
        codec = encoding.detect(file)
    with path.open(encoding=codec, newline="") as text:
        return codec, (text.read(OPENING) + text.readline(OPENING)).removeprefix("\ufeff")


def split_lines(grid: Grid) -> Grid:
    """A spreadsheet that expects another separator puts each line of a CSV in one cell, and saves it so."""
    if len(grid.columns) != 1:
        return grid
    start = "\n".join(grid.columns[0][: dialects.LINES].to_pylist())
    if not dialects.is_table(start) or pc.any(pc.match_substring_regex(grid.columns[0], r"[\r\n]")).as_py():
        return grid
    dialect = dialects.sniff(start)
    names, *rows = filter(None, dialect.sample(start))
    # Without a header of words, the separator may be part of the values, as in 1,5.
    if any(len(row) != len(names) for row in rows) or not all(
        re.match(r"\W*[^\W\d]|$", name) for name in names
    ):
        return grid
    lines = (line for chunk in grid.columns[0].chunks for line in chunk.to_pylist())
    split = _from_rows(next(dialect.rows([line])) for line in lines)
    split.comma_separated = dialect.separator == ","
    split.oddities.append(f"Each row was one cell, and was split at {dialect.separator!r}.")
    return split


def _unquote_after_marks(grid: Grid) -> None:
    """Files joined end to end keep their byte order marks, which hide the quote that opens each header."""
    if pc.any(pc.starts_with(grid.columns[0], '\ufeff"')).as_py():
        grid.columns[0] = pc.replace_substring_regex(grid.columns[0], '^\ufeff"(.*)"$', r"\1")


def _shift_header_past_row_names(grid: Grid, start: str, dialect: Dialect) -> None:
    """R's write.table gives its row numbers no name. It quotes them, and no other number."""
    lengths, gap = grid.lengths, re.escape(dialect.separator)
    if lengths is None or len(grid.columns) != lengths[0] + 1 or (lengths[1:] == lengths[0]).any():
        return
    if re.match(rf'.*\n"1"(?:{gap}.*)?{gap}-?[0-9].*\n"2"{gap}', start):
        names = ["", *(cells[0].as_py() for cells in grid.columns[:-1])]
        grid.columns = [
            pa.chunked_array([pa.array([name]), *cells[1:].chunks])
            for name, cells in zip(names, grid.columns, strict=True)
        ]
        lengths[0] += 1


def _by_arrow(path: Path, codec: str, dialect: Dialect, width: int) -> Grid | None:
    """None for a file that Arrow cannot take, such as one with a huge row."""
    others: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others[row.number - 1] = row.text
        return "skip"

    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    try:
        with (
            pa.OSFile(os.fsencode(path)) as source,
            arrow_csv.open_csv(source, *_options(codec, dialect, width, set_aside)) as batches,
        ):
            # Arrow allots far more than a batch needs. Tight copies halve the memory of a large file.
            while some := list(islice(batches, 4)):
                for index, column in enumerate(chunks):
                    column.append(pa.concat_arrays([batch[index] for batch in some]))
    except pa.ArrowInvalid:
        return None
    columns = [pa.chunked_array(column, pa.string()) for column in chunks]
    del chunks
    return _interleaved(columns, others, dialect) if others else Grid(columns)


def _options(
    codec: str, dialect: Dialect, width: int, set_aside: Callable[[arrow_csv.InvalidRow], str]
) -> tuple[arrow_csv.ReadOptions, arrow_csv.ParseOptions, arrow_csv.ConvertOptions]:
    names = [str(column) for column in range(width)]
    return (
        # Without threads, Arrow knows the number of each row that it rejects.
        arrow_csv.ReadOptions(
            column_names=names, encoding=codec.removesuffix("-sig"), use_threads=False, block_size=BLOCK_BYTES
        ),
        arrow_csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote or False,
            escape_char="\\" if dialect.escaped else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )


def _interleaved(columns: list[pa.ChunkedArray], others: dict[int, str], dialect: Dialect) -> Grid:
    """Put the rows of other widths back where they stood."""
    rest = _from_rows(next(dialect.rows([text])) for text in others.values())
    height, width = len(columns[0]), len(columns)
    limits.check_count((height + len(others)) * len(rest.columns), limits.CELLS, "cells")
    regular = np.ones(height + len(others), bool)
    regular[list(others)] = False
    order = np.empty(len(regular), np.int64)
    order[regular], order[~regular] = np.arange(height), np.arange(height, len(regular))
    columns += [_blank(height)] * (len(rest.columns) - width)
    for index, extra in enumerate([*rest.columns, *[_blank(len(others))] * (width - len(rest.columns))]):
        columns[index] = pa.chunked_array([*columns[index].chunks, *extra.chunks]).take(order)
    lengths = np.full(len(regular), width, np.int32)
    assert rest.lengths is not None
    lengths[~regular] = rest.lengths
    return Grid(columns, lengths=lengths)


def _by_python(path: Path, codec: str, dialect: Dialect, hinted: bool) -> Grid:
    with path.open(encoding=codec, newline="") as text:
        return _from_rows(islice(dialect.rows(text), int(hinted), None))


def _from_rows(rows: Iterator[list[str]]) -> Grid:
    chunks: list[list[pa.Array]] = []
    lengths: list[int] = []
    while batch := list(islice(rows, BATCH_ROWS)):
        done, width = len(lengths), max(len(chunks), *map(len, batch))
        limits.check_count(width, limits.COLUMNS, "columns")
        limits.check_count(width * (done + len(batch)), limits.CELLS, "cells")
        chunks += [_blank(done).chunks for _ in range(width - len(chunks))]
        columns = Grid.from_rows(batch).columns
        for index, column in enumerate(chunks):
            column += (columns[index] if index < len(columns) else _blank(len(batch))).chunks
        lengths += map(len, batch)
    return Grid([pa.chunked_array(column) for column in chunks], lengths=np.array(lengths, np.int32))


def _blank(height: int) -> pa.ChunkedArray:
    return pa.chunked_array([pa.repeat("", height)])


def _check_quotes(grid: Grid, path: Path, codec: str, dialect: Dialect) -> None:
    """A quote that is never closed swallows the rows after it, and no parser complains by default."""
    texts = (chunk.buffers()[2] for cells in grid.columns for chunk in cells.chunks)
    if not any(b"\n" in (text := bytes(buffer or b"")) or b"\r" in text for buffer in texts):
        return
    with path.open(encoding=codec, newline="") as file:
        rows = dialect.rows(file, strict=True)
        while True:
            start = rows.line_num + 1
            try:
                if next(rows, None) is None:
                    return
            except csv.Error:
                if rows.line_num > start:
                    raise Unreadable(
                        f"A quote opens on line {start} and is not properly closed, so later rows would be "
                        "lost. Close it, or double it if it is part of the text."
                    ) from None
