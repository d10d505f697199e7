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
    columns = {
        field.name: _series(field, column) for field, column in zip(data.schema, data.columns, strict=True)
    }
    # Copying makes mapped numbers writable, and gathers columns of one type as pandas likes them. Columns of
    # several chunks have been copied already, and a second copy of a huge table may not fit.
    copied = all(column.num_chunks > 1 for column in data.columns) and data.nbytes > HUGE
    return pd.DataFrame(columns, copy=not copied)


def _series(field: pa.Field, column: pa.ChunkedArray) -> "pd.Series[Any]":
    kind = field.type
    if JSON in (field.metadata or {}):
        return pd.Series([text and json.loads(text) for text in column.to_pylist()], dtype=object)
    if pa.types.is_nested(kind):
        return pd.Series(column.to_pylist(), dtype=object)
    if pa.types.is_date(kind):
        column = column.cast(pa.timestamp("us"))
    if pa.types.is_integer(kind) and 0 < column.null_count < len(column):
        bounds = pc.min_max(column).as_py()
        if max(-bounds["min"], bounds["max"]) >= EXACT:  # The usual floats would round them.
            exact = pd.UInt64Dtype() if kind == pa.uint64() else pd.Int64Dtype()
            return pd.Series(column.to_pandas(types_mapper={kind: exact}.get))
    return pd.Series(column.to_pandas(use_threads=False), copy=False)
