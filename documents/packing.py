"""Writing a bundle; `documents.bundle` has the layout."""

import shutil
import struct
import zipfile
from itertools import zip_longest
from typing import IO

import pyarrow as pa

from documents import bundle
from documents.content import Content
from documents.describing import selectors
from documents.excerpts import clip
from documents.models import Description
from documents.tables.found import Found

ALIGNMENT = 64
BATCH_ROWS = 65_536
PARTS = ("data", "written-data", "totals", "written-totals", "notes")


def pack(out: str, description: Description, content: Content, tables: list[Found]) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        entries = {"description": description.model_dump_json().encode()}
        entries["catalog"] = bundle.CATALOG.dump_json(catalog(tables))
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data)
        for page in content.pages:
            archive.writestr(zipfile.ZipInfo(f"pages/{page.number}"), page.model_dump_json())
        for number, words in content.words.items():
            archive.writestr(zipfile.ZipInfo(f"words/{number}"), bundle.WORDS.dump_json(words))
        for index, found in enumerate(tables):
            for part, table in parts(found).items():
                with (
                    _aligned(archive, f"{part}/{index}") as sink,
                    pa.ipc.new_stream(sink, table.schema) as writer,
                ):
                    writer.write_table(table, BATCH_ROWS)
        for index, member in enumerate(content.members):
            with member.open() as source, _aligned(archive, f"members/{index}") as sink:
                shutil.copyfileobj(source, sink)


def catalog(tables: list[Found]) -> list[bundle.Entry]:
    return [
        bundle.Entry(
            selector=selector,
            title=table.title and clip(table.title, 300),
            page=table.page,
            rows=table.rows,
        )
        for selector, table in zip(selectors(tables), tables, strict=True)
    ]


def parts(found: Found) -> dict[str, pa.Table]:
    lines = [*([[found.title]] if found.title else []), *found.notes]
    notes = {f"column_{number}": cells for number, cells in enumerate(zip_longest(*lines), 1)}
    totals = found.totals
    tables = (found.data, found.written, totals and totals.data, totals and totals.written, pa.table(notes))
    return {part: table for part, table in zip(PARTS, tables, strict=True) if table is not None}


def _aligned(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    """Open a member whose bytes start on a boundary, so that Arrow can use them where they lie."""
    info = zipfile.ZipInfo(name)
    zip64_field, padding_header = 20, 4
    start = archive.start_dir + bundle.LOCAL_HEADER.size + len(name) + zip64_field + padding_header
    padding = -start % ALIGNMENT
    info.extra = struct.pack("<HH", 0xD935, padding) + bytes(padding)
    return archive.open(info, "w", force_zip64=True)
