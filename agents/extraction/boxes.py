"""Where a stretch of a page's text stands on the page."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from agents.extraction.source import Box, Span
from documents.models import Word

LOOK_AHEAD = 500  # Characters, which is more than a line's padding.


class Layout:
    """A page's words come in the order of its text, which adds spaces and a few marks to them."""

    def __init__(self, text: str, words: Iterable[Word]) -> None:
        self._words: list[Word] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        end = 0
        for word in words:
            start = text.find(word.text, end, end + len(word.text) + LOOK_AHEAD)
            # A word that the text spells otherwise must not be taken for a later one.
            if start >= 0 and len(text[end:start].split()) <= 3:
                end = start + len(word.text)
                self._words.append(word)
                self._starts.append(start)
                self._ends.append(end)

    def box(self, spans: Sequence[Span]) -> Box | None:
        words = [
            word
            for span in spans
            for word in self._words[
                bisect_right(self._ends, span.start) : bisect_left(self._starts, span.end)
            ]
        ]
        if not words:
            return None
        lefts, tops, rights, bottoms = zip(
            *((each.x0, each.y0, each.x1, each.y1) for each in words), strict=True
        )
        return min(lefts), min(tops), max(rights), max(bottoms)
