"""The kind of each cell of a grid."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from documents.tables import spellings
from documents.tables.cells import (
    BOOLEAN,
    DATE,
    EMPTY,
    LARGE,
    MISSING,
    NUMBER,
    TEXT,
    YEAR,
    Kinds,
    array,
    each,
    joined,
    pick,
)
from documents.tables.matching import by_value, matches


def classify(columns: list[pa.ChunkedArray], stored: list[pa.ChunkedArray] | None) -> Kinds:
    """The kind of every cell, by row and column."""
    height = len(columns[0])
    if height >= LARGE and not stored:
        return np.stack(each(lambda cells: by_value(cells, _kinds), columns, height)).T
    (together,) = joined(columns).chunks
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
        (BOOLEAN, TEXT, spellings.BOOLEAN, lengths < 11),
        (YEAR, NUMBER, r"(?:19|20)[0-9]{2}", lengths == 4),
    ]
    for kind, among, pattern, possible in tests:
        rows = np.flatnonzero(possible & (kinds == among))
        if len(rows):
            kinds[rows[matches(pick(cells, rows), pattern)]] = kind
    return kinds
