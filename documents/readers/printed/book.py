"""Pages of placed phrases, gathered into a file's content."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from documents.content import Content
from documents.models import Page
from documents.readers.printed import aligned, layout, ruled
from documents.readers.printed.lines import Line, Phrase, lines, spelled
from documents.readers.printed.piece import Piece
from documents.readers.printed.stitching import Stitcher

MARGIN = 0.05  # The top of a page, where a line is a running header.
CAPTION = re.compile(r"(?i)(tab(le|elle|leau|la|ella|el)|exhibit|schedule)\b")


@dataclass
class Sheet:
    """What is printed on one page, and where."""

    width: float
    height: float
    phrases: list[Phrase] = field(default_factory=list)
    asides: list[Phrase] = field(default_factory=list)  # Stamps, comments, text up the margin.
    across: list[ruled.Rule] = field(default_factory=list)
    down: list[ruled.Rule] = field(default_factory=list)
    method: Literal["text", "ocr", "unreadable"] = "text"
    reason: str | None = None


class Book:
    def __init__(self, kind: str) -> None:
        self._content = Content(kind)
        self._tables = Stitcher()

    def add(self, sheet: Sheet) -> None:
        number = len(self._content.pages) + 1
        rows = lines(sheet.phrases)
        drawn, loose = ruled.find(sheet.across, sheet.down, sheet.phrases + sheet.asides)
        blocks = layout.blocks(rows, drawn)
        asides = {id(phrase) for phrase in sheet.asides}
        outside = (
            layout.blocks(lines(each for each in loose if id(each) not in asides), []) if drawn else blocks
        )
        pieces = [*drawn, *(piece for block in outside for piece in aligned.find(block))]
        pieces.sort(key=lambda piece: piece.top)
        texts = [spelled([line]) for line in rows]
        for piece in pieces:
            _place(piece, rows, texts, MARGIN * sheet.height)
        self._tables.add(number, sheet.height, pieces, texts)
        text = "\n\n".join([*map(layout.typeset, blocks), *(aside.text for aside in sheet.asides)])
        size = {"width": sheet.width, "height": sheet.height}
        self._content.pages.append(
            Page(number=number, text=text, method=sheet.method, reason=sheet.reason, **size)
        )
        in_order = [*(phrase for block in blocks for line in block for phrase in line), *sheet.asides]
        if words := [word for phrase in in_order for word in phrase.words]:
            self._content.words[number] = words

    def content(self) -> Content:
        self._content.tables = [*self._tables.grids()]
        return self._content


def _place(piece: Piece, rows: Sequence[Line], texts: list[str], margin: float) -> None:
    """Note what stands over a table. Its title is a caption there, or else a short line just above."""
    count, end = (bisect(rows, y, key=lambda line: line[0].middle) for y in (piece.top, piece.bottom))
    piece.above, piece.below = texts[:count], texts[end:]
    near = [
        index
        for index in range(max(count - 3, 0), count)
        if len(rows[index]) <= 2 and rows[index][0].y0 > margin
    ]
    near = [index for index in near if piece.top - rows[index][0].y1 < 5 * rows[index][0].height]
    if captions := [index for index in near if CAPTION.match(texts[index])]:
        piece.title = " ".join(texts[captions[-1] : count])
    elif count - 1 in near and len(rows[count - 1]) == 1 and len(texts[count - 1]) <= 80:
        piece.title = texts[count - 1]
