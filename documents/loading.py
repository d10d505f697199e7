"""`load_table` and `load_text`, which scripts call."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa

from documents import packing, reading
from documents.bundle import BadBundle, Bundle, Entry
from documents.content import Content, Grid, Mark, Unreadable
from documents.excerpts import counted, first
from documents.frames import frame
from documents.models import VERSION
from documents.readers.encoding import MARKUP, USUAL, decode
from documents.tables.building import build
from documents.tables.columns import recognise
from documents.tables.found import PROBLEM
from documents.tables.verdict import Choices

Name = str | os.PathLike[str]
Part = Literal["data", "totals", "notes", "raw"]
READINGS = Path(".readings")
TEXT_FORMATS = ("csv", "tsv", "json", "jsonl", "xml", reading.UNKNOWN)


def load_table(
    name: Name,
    table: str | int | None = None,
    *,
    part: Part = "data",
    decimal: Mark | None = None,
    dayfirst: bool | None = None,
    lenient: bool = False,
) -> pd.DataFrame:
    """The table that a person sees in the file, without its titles, notes and totals.

    `table` is a name, title or position from the file's description. `part` asks for what was set apart, or
    for the raw grid. `decimal` and `dayfirst` settle the columns whose own values cannot. `lenient` converts
    columns that have a few stray cells, which become null.
    """
    if part not in ("data", "totals", "notes", "raw") or decimal not in (None, ".", ","):
        raise ValueError('part must be "data", "totals", "notes" or "raw", and decimal "." or ",".')
    with _naming(name):
        if part == "raw":
            return _raw(_read(name), table)
        parts = _parts(name, table)
        if PROBLEM in (parts["data"].schema.metadata or {}) and part == "data" and not lenient:
            raise Unreadable(parts["data"].schema.metadata[PROBLEM].decode())
    data = parts.get(part, parts["data"][:0] if part == "totals" else pa.table({}))
    choices = Choices(decimal, dayfirst, lenient)
    if choices != Choices() and (written := parts.get(f"written-{part}")) is not None:
        data = _chosen(data, written, choices)
    return frame(data)


def load_text(name: Name, page: int | None = None) -> str:
    """The text of a document, or of one of its pages, counted from 1."""
    with _naming(name):
        if bundle := _bundle(name):
            with bundle:
                about = bundle.description
                kind, flowing, count = about.format, about.flowing, about.pages
                pages = bundle.pages() if page is None else bundle.pages(page - 1, 1)
        else:
            content = _read(name)
            kind, flowing, count = content.format, content.flowing, len(content.pages)
            pages = [each for each in content.pages if page in (None, each.number)]
        if page is not None and not 1 <= page <= max(count, 1):
            raise Unreadable(f"There is no page {page}: it has {counted(count, 'page')}, counted from 1.")
        if not count and kind in TEXT_FORMATS:
            return decode(Path(name).read_bytes(), MARKUP if kind == "xml" else USUAL)
        if not count:
            raise Unreadable("It has no text. If it has tables, use load_table.")
    texts = [
        f"[Page {each.number} could not be read: {each.reason}]" if each.method == "unreadable" else each.text
        for each in pages
    ]
    return ("" if flowing else "\n\n").join(texts)


@contextmanager
def _naming(name: Name) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Unreadable(f"{os.fspath(name)}: {error}") from error.__cause__


def _bundle(name: Name) -> Bundle | None:
    relative = Path(os.path.relpath(name))
    if ".." in relative.parts or not (READINGS / relative).is_file():
        return None
    try:
        bundle = Bundle(READINGS / relative)
    except BadBundle:  # Written by other readers, whose models differ.
        return None
    if bundle.description.version == VERSION and not bundle.description.error:
        return bundle
    with bundle:
        if bundle.description.version == VERSION:
            raise Unreadable(bundle.description.error)
    return None


def _read(name: Name) -> Content:
    Path(name).stat()  # A missing file is the caller's mistake, not a corrupt file.
    with reading.explained():
        return reading.read(Path(name))


def _parts(name: Name, table: str | int | None) -> dict[str, pa.Table]:
    if bundle := _bundle(name):
        with bundle:
            index = _select(bundle.catalog(), table)
            return {part: data for part in packing.PARTS if (data := bundle.arrow(part, index)) is not None}
    content = _read(name)
    with reading.explained():
        tables = build(content.tables)
    return packing.parts(tables[_select(packing.catalog(tables), table)])


def _select(entries: list[Entry], wanted: str | int | None) -> int:
    if not entries:
        raise Unreadable("No table was found in it. Use load_text, or open the file directly.")
    if wanted is None and len(entries) == 1:
        return 0
    if wanted is not None and not isinstance(wanted, str) and 0 <= wanted < len(entries):
        return int(wanted)
    for field in ("selector", "title"):
        fitting = [index for index, entry in enumerate(entries) if str(getattr(entry, field)) == str(wanted)]
        if len(fitting) == 1 and wanted is not None:
            return fitting[0]
    listed = [
        f"{entry.selector!r} ({', '.join(filter(None, [entry.title, counted(entry.rows, 'row')]))})"
        for entry in entries
    ]
    cause = f"It has {len(entries)} tables" if wanted is None else f"It has no table {wanted!r}"
    raise Unreadable(
        f"{cause}. Pass one of these as the second argument: {'; '.join(first(listed, 50, 200))}"
    )


def _raw(content: Content, wanted: str | int | None) -> pd.DataFrame:
    """The whole grid that a table lies in, as text."""
    sources = content.tables
    grids = [source.columns[:] if isinstance(source, Grid) else None for source in sources]
    named = [index for index, source in enumerate(sources) if wanted is not None and source.name == wanted]
    if len(sources) == 1 or named:
        index = named[0] if named else 0
    else:
        tables = build(sources)
        index = tables[_select(packing.catalog(tables), wanted)].source
    source = sources[index]
    if not isinstance(source, Grid):
        return frame(source.table)
    return pd.DataFrame({number: cells.to_pandas() for number, cells in enumerate(grids[index] or [])})


def _chosen(data: pa.Table, written: pa.Table, choices: Choices) -> pa.Table:
    for name, column in zip(written.column_names, written.columns, strict=True):
        cells, *stored = column.flatten()
        verdict = recognise(name, cells, choices, *stored)
        if verdict.values is not None:
            data = data.set_column(data.schema.get_field_index(name), name, verdict.values)
    return data
