"""What a reader hands over. The rest (layout, types, description, bundle) is the same for every format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import IO, Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from documents.limits import Unreadable as Unreadable
from documents.models import Page, Word

Mark = Literal[".", ","]
Merge = tuple[tuple[int, int], tuple[int, int]]  # The row and column of its first cell, and of its last.


@dataclass
class Grid:
    """Cell text as a person sees it, with any titles, headers, totals and notes still among it."""

    columns: list[pa.ChunkedArray]  # Of strings, "" for an empty cell.
    name: str | None = None  # A sheet's name.
    title: str | None = None
    page: int | None = None
    stored: list[pa.ChunkedArray] | None = None  # True for a cell stored as a number.
    merged: list[Merge] = field(default_factory=list)
    comma_separated: bool = False
    lengths: NDArray[np.int32] | None = None  # The fields on each line of a CSV, when they differ.
    oddities: list[str] = field(default_factory=list)

    @classmethod
    def from_rows(
        cls, rows: Sequence[Sequence[str]], *, page: int | None = None, title: str | None = None
    ) -> Self:
        columns = [pa.chunked_array([cells], pa.string()) for cells in zip_longest(*rows, fillvalue="")]
        return cls(columns, page=page, title=title)


@dataclass
class Records:
    """A table whose format already names its columns."""

    table: pa.Table
    name: str | None = None
    # What to recognise in text: everything (XML), all but plain digits (text by choice), or nothing.
    recognise: Literal["all", "formatted", "nothing"] = "formatted"
    notes: list[str] = field(default_factory=list)
    oddities: list[str] = field(default_factory=list)


@dataclass
class Member:
    """A file inside another. `open` is called once, after the reader has returned."""

    name: str  # A relative path, unique in its file.
    open: Callable[[], IO[bytes]]


@dataclass
class Content:
    format: str
    pages: list[Page] = field(default_factory=list)  # Numbered from 1, without gaps.
    words: dict[int, list[Word]] = field(default_factory=dict)  # By page number.
    flowing: bool = False  # The pages were cut from one text by `readers.paging.paginate`.
    outline: list[str] = field(default_factory=list)  # Headings.
    tables: list[Grid | Records] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
