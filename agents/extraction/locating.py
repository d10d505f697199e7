"""Finds a model's quote in the text.

Only letters, digits and a few signs are compared, so spacing, punctuation and ligatures may differ. That is
safe because values are then read from the text that was found, and never from the quote.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from agents.extraction.source import Line, Span

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Scripts that do not part their words.
SIGNS = "$£¥\u20a0-\u20bf\uffe5#%☐☑☒✓✔"
TOKEN = re.compile(f"\\d+|[{UNSPACED}{SIGNS}]|(?:[^\\W\\d_{UNSPACED}]|[\u0300-\u036f])+")
CELL = re.compile(r"\S+(?: \S+)*")
REACH = 4  # Lines between two pieces of a quote.
MOST_PIECES = 12
MOST_TRIES = 3000
MOST_CHARACTERS = 4000


class Token(NamedTuple):
    key: str
    start: int  # In the whole text.
    end: int
    row: int  # The position of its line.


def fold(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold()


def keys(text: str) -> list[str]:
    return [fold(word) for word in TOKEN.findall(text)]


class Text:
    """Lines, as one text and as tokens."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines, self.whole = lines, "\n".join(line.text for line in lines)
        self.starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self.tokens = [
            Token(fold(word[0]), start + word.start(), start + word.end(), row)
            for row, (line, start) in enumerate(zip(lines, self.starts, strict=False))
            for word in TOKEN.finditer(line.text)
        ]
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, token in enumerate(self.tokens):
            self.places[token.key].append(place)

    def find(self, quote: str, near: int = 0, is_row: bool = False) -> Iterator["Found"]:
        """Each place where it stands, the nearest to the line numbered `near` first."""
        search = _Search(self, quote, is_row, None)
        return search.among(sorted(search.openings(0), key=lambda place: abs(self.line(place).number - near)))

    def line(self, place: int) -> Line:
        return self.lines[self.tokens[place].row]

    def line_at(self, at: int) -> Line:
        return self.lines[bisect_right(self.starts, at) - 1]

    def spot(self, at: int) -> tuple[int, int]:
        """The number of a character's line, and its column."""
        row = bisect_right(self.starts, at) - 1
        return self.lines[row].number, at - self.starts[row]

    def cell(self, place: int) -> tuple[int, int]:
        """The columns of the phrase that a token is in."""
        token = self.tokens[place]
        column = token.start - self.starts[token.row]
        return next(cell.span() for cell in CELL.finditer(self.line(place).text) if cell.end() > column)


@dataclass
class Found:
    """Each piece is a run of tokens, in the order of the quote."""

    text: Text
    pieces: list[range]

    @property
    def tokens(self) -> list[Token]:
        return [self.text.tokens[place] for piece in self.pieces for place in piece]

    @property
    def stretches(self) -> list[tuple[int, int]]:
        return [(self.text.tokens[each[0]].start, self.text.tokens[each[-1]].end) for each in self.pieces]

    @property
    def quote(self) -> str:
        """The text's own wording, with the signs and brackets that cling to it."""
        whole, pieces = self.text.whole, []
        for start, end in self.stretches:
            before = re.search(r"[^\w\s]*$", whole[max(start - 3, 0) : start].rpartition("\n")[2])
            after = re.match(r"[^\w\s]*", whole[end : end + 3])
            pieces.append(" ".join(whole[start - len(before[0]) : end + len(after[0])].split()))  # type: ignore[index]
        return " … ".join(pieces)

    def spans(self) -> list[Span]:
        """Where it stands in the pages' texts."""
        spans = []
        for piece in self.pieces:
            for row in range(self.text.tokens[piece[0]].row, self.text.tokens[piece[-1]].row + 1):
                line, start = self.text.lines[row], self.text.starts[row]
                left = max(self.text.tokens[piece[0]].start - start, 0)
                right = min(self.text.tokens[piece[-1]].end - start, len(line.text))
                spans.append(Span(line.page, line.offset + left, line.offset + right))
        return spans

    def scan(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Matches in the whole lines, so that a quote cannot cut a figure short, that lie in the quote."""
        text, inside = self.text, {place for piece in self.pieces for place in piece}
        rows = [token.row for token in self.tokens]
        for match in pattern.finditer(text.whole, text.starts[min(rows)], text.starts[max(rows) + 1] - 1):
            first, end = (bisect_left(text.tokens, at, key=lambda token: token.start) for at in match.span())
            if first < end and inside.issuperset(range(first, end)):
                yield match

    def find(self, words: str) -> Iterator["Found"]:
        """Each place where the words stand within this quote."""
        search = _Search(self.text, words, False, {place for piece in self.pieces for place in piece})
        return search.among(search.openings(0))


class _Search:
    """A quote may skip text: a label stands over its value, and a cell wraps beside others."""

    def __init__(self, text: Text, quote: str, is_row: bool, within: set[int] | None) -> None:
        words = keys(quote) if len(quote) <= MOST_CHARACTERS else []
        self._text, self._is_row, self._within = text, is_row, within
        self._wanted, self._breaks = "".join(words), set(accumulate(map(len, words)))
        self._tries = 0

    def openings(self, done: int) -> list[int]:
        ends = range(done + 1, min(len(self._wanted), done + 80) + 1)
        found = (place for end in ends for place in self._text.places.get(self._wanted[done:end], ()))
        return sorted(found if self._within is None else self._within.intersection(found))

    def among(self, openings: list[int]) -> Iterator[Found]:
        for place in openings:
            if pieces := self._continued([], place, 0):
                yield Found(self._text, pieces)

    def _continued(self, pieces: list[range], first: int, done: int) -> list[range] | None:
        for end, reached in reversed(self._run(pieces, first, done)):
            longer = [*pieces, range(first, end)]
            if reached == len(self._wanted):
                return longer
            if reached not in self._breaks or len(longer) == MOST_PIECES or self._tries > MOST_TRIES:
                continue
            self._tries += 1
            rows = [self._text.tokens[place].row for piece in longer for place in (piece[0], piece[-1])]
            reach = range(min(rows), max(rows) + REACH + 1)
            near = [place for place in self.openings(reached) if self._text.tokens[place].row in reach]
            # The longest piece first, or the 1 of `1 Apr` might be taken from a code beside it.
            order = {place: (place < end, -len(self._run(longer, place, reached))) for place in near}
            for place in sorted(near, key=order.__getitem__):
                fits = place != end and self._belongs(place, longer)
                if fits and (whole := self._continued(longer, place, reached)):
                    return whole
        return None

    def _run(self, pieces: list[range], first: int, done: int) -> list[tuple[int, int]]:
        """Each end that a piece from `first` could have, with how much of the quote is then matched."""
        text, ends = self._text, []
        for place in range(first, len(text.tokens)):
            key = text.tokens[place].key
            taken = any(place in piece for piece in pieces)
            outside = self._within is not None and place not in self._within
            if taken or outside or not self._wanted.startswith(key, done):
                break
            if place > first and text.line(place).number - text.line(place - 1).number > REACH:
                break  # Lines between them are not shown.
            done += len(key)
            ends.append((place + 1, done))
        return ends

    def _belongs(self, place: int, pieces: list[range]) -> bool:
        """Whether a piece may start here. Outside a row, it must not leave its own label for another's."""
        text, last = self._text, pieces[-1][-1]
        row, last_row = text.tokens[place].row, text.tokens[last].row
        if text.line(place).number - text.line(last).number > REACH:
            return False
        if self._is_row:
            return True
        if row > last_row and any(_overlap(text.cell(place), text.cell(each[-1])) for each in pieces):
            return True
        if not 0 <= row - last_row <= 1 or place < last:
            return False
        skipped = [token for token in text.tokens[last + 1 : place] if token.row == row]
        has_own_label = any(token.key.isalpha() and len(token.key) > 1 for token in skipped)
        has_own_value = any(token.key.isdigit() for token in text.tokens[last + 1 : place])
        if row == last_row:
            return not (has_own_label and has_own_value) or text.tokens[place].key.isalpha()
        return not (has_own_label or has_own_value)


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """Columns are placed by a mean width of letters, so they may be a little off."""
    return one[0] <= other[1] and other[0] <= one[1]
