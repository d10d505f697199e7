"""The file as numbered lines, the parts that a model is shown, and the effects that touch the file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel

from agents.effects import Effect
from agents.extraction.shapes import shape
from datamill.models.results import Artifact
from documents.models import Page

PART_CHARACTERS = 30_000
PART_ROWS = 80  # A reply takes some 70 tokens a row.
PART_PICTURES = 4
OPENING, BEFORE, AFTER = 20, 12, 8  # The lines shown around a part's own.
CONTEXT_CHARACTERS = 3000
# An endless line is cut at a space if it has one, and else not in the midst of a figure.
LINE = re.compile(r".{1,1000}(?!\S)|.{1,1000}(?![\d.,])|.{1000}")

Box = tuple[float, float, float, float]


class Line(NamedTuple):
    """`offset` is where it starts in its page's text. A page that has no text has one empty line."""

    number: int
    page: int
    offset: int
    text: str


class Span(NamedTuple):
    page: int
    start: int
    end: int


class Source(BaseModel):
    """`scans` are pages with no text but what OCR saw. `unread` says why a page has not even that."""

    sha256: str
    format: str
    pages: int
    bundle: str | None = None  # Only for a format that has a layout.
    scans: list[int] = []
    unread: dict[int, str] = {}


class Document(BaseModel):
    source: Source
    lines: list[Line]


class ReadDocument(Effect[Document]):
    """The run's file: all of its lines, or those of some pages."""

    pages: list[int] | None = None


class Pictures(BaseModel):
    by_page: dict[int, Artifact]


class DrawPages(Effect[Pictures]):
    """A page that cannot be drawn is left out."""

    sha256: str
    format: str
    pages: list[int]


class Boxes(BaseModel):
    boxes: list[Box | None]


class MeasureQuotes(Effect[Boxes]):
    """The box around each quote, whose spans are all on one page."""

    bundle: str
    quotes: list[list[Span]]


class Part(BaseModel):
    """The lines from `first` to `last` are its own. The others are shown to make sense of those."""

    lines: list[Line]
    first: int
    last: int

    @classmethod
    def of(cls, own: Sequence[Line], before: Sequence[Line] = (), after: Sequence[Line] = ()) -> "Part":
        context = {*_few(before[:OPENING]), *_few(before[: -BEFORE - 1 : -1]), *_few(after[:AFTER])}
        return cls(lines=sorted([*own, *context]), first=own[0].number, last=own[-1].number)

    @property
    def own(self) -> list[Line]:
        return [line for line in self.lines if self.first <= line.number <= self.last]

    def halves(self) -> list["Part"]:
        start, count = self.lines.index(self.own[0]), len(self.own)
        return _cut(self.lines, [start, start + count // 2, start + count]) if count > 1 else []


def numbered(pages: Iterable[Page]) -> Iterator[Line]:
    count = 0
    for page in pages:
        found = [(each.start(), each[0].rstrip()) for each in LINE.finditer(page.text) if each[0].strip()]
        for offset, text in found or [(0, "")]:
            count += 1
            yield Line(count, page.number, offset, text)


def parts(document: Document, has_rows: bool) -> list[Part]:
    """Each fits in a request, and what it holds should fit in a reply."""
    scans, starts = set(document.source.scans), [0]
    characters, rows, pictures = 0, 0, set[int]()
    for position, line in enumerate(document.lines):
        is_row, pictured = has_rows and bool(shape(line.text)), scans & {line.page}
        characters, rows, pictures = characters + len(line.text), rows + is_row, pictures | pictured
        if characters > PART_CHARACTERS or rows > PART_ROWS or len(pictures) > PART_PICTURES:
            starts.append(position)
            characters, rows, pictures = len(line.text), is_row, pictured
    return _cut(document.lines, [*starts, len(document.lines)])


def _cut(lines: list[Line], edges: list[int]) -> list[Part]:
    return [
        Part.of(
            lines[start:end],
            lines[: min(start, OPENING)] + lines[max(OPENING, start - BEFORE) : start],
            lines[end : end + AFTER],
        )
        for start, end in pairwise(edges)
    ]


def _few(lines: Iterable[Line]) -> Iterator[Line]:
    left = CONTEXT_CHARACTERS
    for line in lines:
        if (left := left - len(line.text)) < 0:
            return
        yield line
