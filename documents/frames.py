"""An Arrow table as the DataFrame that a script expects."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from documents.tables.found import JSON
from documents.tables.numbers import EXACT

HUGE = 1 << 28


def frame(data: pa.Table) -> pd.DataFrame:
    special = {
        index: series
        for index, field in enumerate(data.schema)
        if (series := _special(field, data[index])) is not None
    }
    columns = [
        pa.nulls(len(data)) if index in special else _dated(column)
        for index, column in enumerate(data.columns)
    ]
    # Gathering the columns of one type copies them, which makes mapped numbers writable. Columns of several
    # chunks are copied anyway, and a huge table is better made one column at a time.
    apart = all(column.num_chunks > 1 for column in data.columns) and data.nbytes > HUGE
    result: pd.DataFrame = pa.table(columns, data.column_names).to_pandas(
        use_threads=False, split_blocks=apart
    )
    for index, series in special.items():
        result[data.column_names[index]] = series
    return result


def _dated(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(pa.timestamp("us")) if pa.types.is_date(column.type) else column


def _special(field: pa.Field, column: pa.ChunkedArray) -> "pd.Series[Any] | None":
    """A column that Arrow's own conversion would get wrong; None for any other."""
    kind = field.type
    if JSON in (field.metadata or {}):
        return pd.Series([text and json.loads(text) for text in column.to_pylist()], dtype=object)
    if pa.types.is_nested(kind):
        return pd.Series(column.to_pylist(), dtype=object)
    if pa.types.is_integer(kind) and 0 < column.null_count < len(column):
        bounds = pc.min_max(column).as_py()
        if max(-bounds["min"], bounds["max"]) >= EXACT:  # The usual floats would round them.
            exact = pd.UInt64Dtype() if kind == pa.uint64() else pd.Int64Dtype()
            return pd.Series(column.to_pandas(types_mapper={kind: exact}.get))
    return None
