"""Parquet, whose types are taken as they are."""

from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from documents import limits
from documents.content import Content, Records, Unreadable


def read(path: Path) -> Content:
    with path.open("rb") as stream:
        if stream.read(4) == b"PARE":
            raise Unreadable("It is encrypted. Export it again without encryption.")
        file = parquet.ParquetFile(stream)
        about = file.metadata
        limits.check_count(about.num_rows * about.num_columns, limits.CELLS, "cells")
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check_size(unpacked, limits.FILE_BYTES, "an unpacked table")
        table = file.read(use_threads=False)
    names = ["index" if name == "__index_level_0__" else name for name in table.column_names]
    decimals = [
        name for name, field in zip(names, table.schema, strict=True) if pa.types.is_decimal(field.type)
    ]
    oddities = [f"Decimal columns are loaded as plain numbers: {', '.join(decimals)}."] if decimals else []
    table = pa.table([_ordinary(column) for column in table.columns], names=names)
    return Content("parquet", tables=[Records(table, recognise="nothing", oddities=oddities)])


def _ordinary(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Types that pandas computes with as a script expects: no categories, Decimals or narrow integers."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _ordinary(column.cast(kind.value_type))
    if pa.types.is_decimal(kind):
        text = column.cast(pa.string())
        if kind.scale:
            return text.cast(pa.float64())
        try:
            return column.cast(pa.int64())
        except pa.ArrowInvalid:
            return text
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return column.cast(pa.int64())
    if pa.types.is_floating(kind):
        return column.cast(pa.float64())
    return column.cast(pa.large_string()) if pa.types.is_string_view(kind) else column
