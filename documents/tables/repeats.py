"""Rows that are exact repeats of an earlier one. They stay in the data, where they may well belong."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from documents import limits
from documents.excerpts import counted
from documents.tables.cells import SHORT, array

COMPARED_BYTES = 256 * limits.MIB  # Comparing rows takes a few times their size.
NESTED_ROWS = 100_000  # Arrow cannot group lists, so Python compares them.
MIXER = np.uint64(0x9E3779B97F4A7C15)


def remarks(data: pa.Table) -> list[str]:
    count = _count(data) if data.num_columns > 1 else 0  # A lone column's distinct values say as much.
    if count is None:
        return ["Too large to count the rows that repeat an earlier one: use duplicated()."]
    return [f"Exact repeats of an earlier row, kept in the data: {counted(count, 'row')}."] if count else []


def _count(data: pa.Table) -> int | None:
    if len(data) > SHORT:
        suspects = _shared(_fingerprints(data))
        if data.nbytes * suspects.mean() > COMPARED_BYTES:
            return None
        data = data.filter(suspects)
    if len(data) > SHORT and not any(pa.types.is_nested(kind) for kind in data.schema.types):
        names = [str(index) for index in range(data.num_columns)]  # Arrow takes `.a` for a path.
        return len(data) - len(data.rename_columns(names).group_by(names, use_threads=False).aggregate([]))
    if len(data) > NESTED_ROWS:
        return None
    rows = zip(*(column.to_pylist() for column in data.columns), strict=True)
    return len(data) - len(set(map(repr, rows)))


def _fingerprints(data: pa.Table) -> NDArray[np.uint64]:
    """Equal for equal rows. Made from what is cheap to read, they rule out most rows of most tables."""
    prints = np.zeros(len(data), np.uint64)
    for column in data.columns:
        start = 0
        for chunk in column.chunks:
            part = prints[start : start + len(chunk)]
            part ^= _bits(chunk)
            part *= MIXER
            part ^= part >> np.uint64(32)
            start += len(chunk)
    return prints


def _bits(values: pa.Array) -> NDArray[np.uint64] | np.uint64:
    kind = values.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        values = pc.binary_length(values)
    elif pa.types.is_primitive(kind) and not pa.types.is_null(kind) and kind.bit_width in (32, 64):
        values = values.view(pa.int64() if kind.bit_width == 64 else pa.int32())
    else:
        return np.uint64(0)
    return array(values.fill_null(-1)).astype(np.uint64)


def _shared(prints: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Every row whose fingerprint is another's too, and a few more: only 24 bits are looked up."""
    ordered = np.sort(prints)
    twice = np.zeros(1 << 24, bool)
    twice[ordered[1:][ordered[1:] == ordered[:-1]] >> np.uint64(40)] = True
    return twice.take((prints >> np.uint64(40)).view(np.int64))
