"""Patterns over a whole column. Arrow compiles a pattern anew on each call, so `re` takes short columns."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from documents.tables.cells import LARGE, SHORT, SLICE, Mask, array

SHORT_TEXT = 500  # Characters. In a longer cell `re` could backtrack for long, which Arrow never does.

compiled = cache(re.compile)


def matches(cells: pa.ChunkedArray, pattern: str) -> Mask:
    """Where the whole cell fits the pattern; never at a null."""
    if (texts := _if_short(cells)) is not None:
        fits = compiled(pattern).fullmatch
        return np.array([text is not None and fits(text) is not None for text in texts], bool)
    whole = f"^(?:{pattern})$"
    return by_value(cells, lambda some: array(pc.match_substring_regex(some, whole).fill_null(False)))


def all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    """Whether every value fits. A look at the first ones usually saves the pass over the rest."""
    if (texts := _if_short(cells)) is not None:
        fits = compiled(pattern).fullmatch
        return all(text is None or fits(text) for text in texts)
    if len(cells) > SHORT and not all_match(cells[:SHORT], pattern):
        return False
    return bool(matches(cells, pattern).sum() == len(cells) - cells.null_count)


def groups(cells: pa.ChunkedArray, pattern: str) -> dict[str, pa.ChunkedArray]:
    """A column for each named group, in which it is "" if it took no part. Every cell is null or fits."""
    names = compiled(pattern).groupindex
    if (texts := _if_short(cells)) is None:
        found = pc.extract_regex(cells, f"^(?:{pattern})$")
        return {name: pc.struct_field(found, name) for name in names}
    parts = [None if text is None else compiled(pattern).fullmatch(text) for text in texts]
    return {name: _column([part and (part[name] or "") for part in parts]) for name in names}


def replaced(cells: pa.ChunkedArray, pattern: str, replacement: str) -> pa.ChunkedArray:
    if (texts := _if_short(cells)) is None:
        return pc.replace_substring_regex(cells, pattern, replacement)
    return _column([text and compiled(pattern).sub(replacement, text) for text in texts])


def by_value(cells: pa.ChunkedArray, work: Callable[[pa.ChunkedArray], NDArray[Any]]) -> NDArray[Any]:
    """`work(cells)`, in slices that bound its memory, and once for each distinct value where they repeat."""
    if len(cells) > SLICE:
        return np.concatenate([by_value(cells[at : at + SLICE], work) for at in range(0, len(cells), SLICE)])
    if len(cells) < LARGE or len(pc.unique(cells[:LARGE])) > LARGE // 4:
        return work(cells)
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    results = work(pa.chunked_array([encoded.chunks[-1].dictionary]))
    return np.concatenate([results[array(chunk.indices)] for chunk in encoded.chunks])


def _if_short(cells: pa.ChunkedArray) -> list[str | None] | None:
    if len(cells) > SHORT:
        return None
    texts: list[str | None] = cells.to_pylist()
    return texts if max(map(len, filter(None, texts)), default=0) <= SHORT_TEXT else None


def _column(texts: list[str | None]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(texts, pa.string())])
