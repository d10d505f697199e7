"""Operations on a whole column of cell text, and the kind of each cell."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from documents.tables import spellings

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Kinds = NDArray[np.uint8]
Item = TypeVar("Item")
Result = TypeVar("Result")

# Kinds from NUMBER up are figures. A year is a kind of its own because it so often heads a column.
EMPTY, MISSING, TEXT, NUMBER, YEAR, DATE, BOOLEAN = range(7)
SPACE = " \t\r\n\x1a\u00a0\u202f\u3000\ufeff\u200b"
SLICE = 500_000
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


def matches(cells: pa.ChunkedArray, pattern: str) -> Mask:
    """Where the whole cell fits the pattern; never at a null."""
    return array(pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False))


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
    return span.filter(pa.array(wanted))


def spread(cells: pa.ChunkedArray, count: int = 40) -> list[str]:
    """Values from all over a column: enough to tell what is worth trying on the whole of it."""
    present = cells.drop_null()
    if len(present) <= count:
        return list(present.to_pylist())
    return [present[row].as_py() for row in np.linspace(0, len(present) - 1, count, dtype=int).tolist()]


def by_value(cells: pa.ChunkedArray, work: Callable[[pa.ChunkedArray], NDArray[Any]]) -> NDArray[Any]:
    """`work(cells)`, in slices that bound its memory, and once for each distinct value where they repeat."""
    if len(cells) > SLICE:
        return np.concatenate([by_value(cells[at : at + SLICE], work) for at in range(0, len(cells), SLICE)])
    if len(cells) < LARGE or len(pc.unique(cells[:LARGE])) > LARGE // 4:
        return work(cells)
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    results = work(pa.chunked_array([encoded.chunks[-1].dictionary]))
    return np.concatenate([results[array(chunk.indices)] for chunk in encoded.chunks])


def classify(columns: list[pa.ChunkedArray], stored: list[pa.ChunkedArray] | None) -> Kinds:
    """The kind of every cell, by row and column."""
    height = len(columns[0])
    if height >= LARGE and not stored:
        return np.stack(each(lambda cells: by_value(cells, _kinds), columns, height)).T
    # One pass over everything, since each pass compiles its patterns.
    together = pa.concat_arrays([chunk for cells in columns for chunk in cells.chunks])
    kinds = np.full(len(together), NUMBER, np.uint8)
    unknown = np.ones(len(together), bool)
    if stored:  # Of a stored number, the only question is whether it is a year.
        unknown = ~np.concatenate([array(marks) for marks in stored]) | (
            array(pc.binary_length(together)) == 4
        )
    encoded = together.filter(unknown).dictionary_encode()
    kinds[unknown] = _kinds(encoded.dictionary)[array(encoded.indices)]
    return kinds.reshape(len(columns), height).T


def _kinds(cells: pa.ChunkedArray) -> Kinds:
    lengths = array(pc.binary_length(cells))
    kinds = np.where(lengths > 0, np.uint8(TEXT), np.uint8(EMPTY))
    kinds[array(pc.ascii_is_decimal(cells))] = NUMBER
    tests = [
        (NUMBER, TEXT, spellings.NUMBER, lengths < 50),
        (DATE, TEXT, spellings.MOMENT, (lengths > 5) & (lengths < 70)),
        (MISSING, TEXT, spellings.MISSING, lengths < 16),
        (BOOLEAN, TEXT, spellings.BOOLEAN, lengths < 6),
        (YEAR, NUMBER, r"(?:19|20)\d\d", lengths == 4),
    ]
    for kind, among, pattern, possible in tests:
        rows = np.flatnonzero(possible & (kinds == among))
        if len(rows):
            kinds[rows[matches(pick(cells, rows), pattern)]] = kind
    return kinds
