"""Operations on a whole column of cell text."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Kinds = NDArray[np.uint8]
Item = TypeVar("Item")
Result = TypeVar("Result")

# Kinds from NUMBER up are figures. A year is a kind of its own because it so often heads a column.
EMPTY, MISSING, TEXT, NUMBER, YEAR, DATE, BOOLEAN = range(7)
SPACE = " \t\r\n\x1a\u00a0\u202f\u3000\ufeff\u200b"
SLICE = 500_000
SHORT = 300  # Rows up to which Python is faster than a call of Arrow.
LARGE = 20_000  # Rows from which threads and dictionaries repay their cost.


def each(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """Arrow releases the interpreter's lock, so long columns are worked on two at a time."""
    if rows < LARGE:
        return [work(item) for item in items]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A chunk that has nothing to lose is not copied."""
    pairs = ((chunk, pc.utf8_trim(chunk, SPACE)) for chunk in cells.chunks)
    return pa.chunked_array([chunk if short.equals(chunk) else short for chunk, short in pairs], cells.type)


def array(values: pa.ChunkedArray | pa.Array) -> NDArray[Any]:
    return np.asarray(values.to_numpy(zero_copy_only=False))


def joined(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """End to end in one chunk, since Arrow compiles a pattern anew for each."""
    return pa.chunked_array([pa.concat_arrays([chunk for cells in columns for chunk in cells.chunks])])


def where(cells: pa.ChunkedArray, wanted: Mask) -> pa.ChunkedArray:
    return cells.filter(pa.array(wanted)) if wanted.any() else cells[:0]


def keep(cells: pa.ChunkedArray, wanted: Mask) -> pa.ChunkedArray:
    """The same column, null where it is not wanted."""
    if wanted.all():
        return cells
    chunks, start = [], 0
    for chunk in cells.chunks:  # Only the bitmap of nulls is new; the text is shared.
        valid = np.zeros(chunk.offset + len(chunk), bool)
        valid[chunk.offset :] = wanted[start : start + len(chunk)] & array(chunk.is_valid())
        buffers = [pa.py_buffer(np.packbits(valid, bitorder="little")), *chunk.buffers()[1:]]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
        start += len(chunk)
    return pa.chunked_array(chunks, cells.type)


def pick(cells: pa.ChunkedArray, rows: Rows) -> pa.ChunkedArray:
    """The given rows, which ascend. A run of rows is not copied."""
    if not len(rows):
        return cells[:0]
    span = cells[rows[0] : rows[-1] + 1]
    if len(span) == len(rows):
        return span
    wanted = np.zeros(len(span), bool)
    wanted[rows - rows[0]] = True
    return where(span, wanted)


def spread(cells: pa.ChunkedArray, count: int = 40) -> list[str]:
    """Values from all over a column: enough to tell what is worth trying on the whole of it."""
    present = cells.drop_null() if cells.null_count else cells
    if len(present) <= count:
        return list(present.to_pylist())
    return [present[step * (len(present) - 1) // (count - 1)].as_py() for step in range(count)]
