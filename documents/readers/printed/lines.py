"""Phrases, and the lines that they stand on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from documents.models import Word
from documents.readers.cells import is_figure, is_sign_of, raised

# Gaps, as shares of the text's height.
TOUCHING = 0.08
APART = 0.75  # Wider than any space, so between two cells.
FIGURES_APART = 0.4

LEADER = re.compile(r"[-=._·…]{4,}")
DIGIT_GROUPS = re.compile(r"\D?\d{1,4} \d{3,4}([.,]\d+)?\D?")


@dataclass(slots=True)
class Phrase:
    """Words that run on, with no more than a space between them."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    words: list[Word]

    @classmethod
    def of(cls, word: Word) -> "Phrase":
        return cls(word.text, word.x0, word.y0, word.x1, word.y1, [word])

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def middle(self) -> float:
        return (self.y0 + self.y1) / 2


Line = list[Phrase]


def phrases(words: Sequence[Word], text: str) -> list[Phrase]:
    """Cut a run of words at its wide gaps. Its `text` tells which words have a space between them."""
    if not LEADER.search(text) and _is_plain(words, text):
        return [Phrase(text, words[0].x0, words[0].y0, words[-1].x1, words[0].y1, list(words))]
    found: list[Phrase] = []
    position = 0
    for word in words:
        spaced = not text.startswith(word.text, position)
        position = text.find(word.text, position) + len(word.text)
        if LEADER.fullmatch(word.text) or not word.text.strip():
            continue
        last = found[-1] if found else None
        if last is None or _is_apart(last, word, max(word.x0 - last.x1, last.x0 - word.x1)):
            found.append(Phrase.of(word))
            continue
        last.text += " " + word.text if spaced else _attached(last.words[-1], word)
        last.x0, last.x1 = min(last.x0, word.x0), max(last.x1, word.x1)
        if word.y1 - word.y0 > last.y1 - last.y0:
            last.y0, last.y1 = word.y0, word.y1
        last.words.append(word)
    return found


def _is_plain(words: Sequence[Word], text: str) -> bool:
    """Most runs are: of one size, from left to right, with a narrow space between each two words."""
    if text.count(" ") != len(words) - 1 or not text.endswith(words[-1].text):
        return False
    height, end = words[0].y1 - words[0].y0, words[0].x0
    for word in words:
        if not 0 <= word.x0 - end <= FIGURES_APART * height or word.y1 - word.y0 > 1.2 * height:
            return False
        end = word.x1
    return True


def lines(scattered: Iterable[Phrase]) -> list[Line]:
    """From top to bottom, and each from left to right."""
    rows: list[Line] = []
    anchor = None
    for phrase in sorted(scattered, key=lambda phrase: phrase.y0 + phrase.y1):
        if anchor and _level(anchor, phrase):
            rows[-1].append(phrase)
            if anchor.height < phrase.height < 1.8 * anchor.height:  # The line began with a superscript.
                anchor = phrase
        else:
            rows.append([phrase])
            anchor = phrase
    return [_joined(row) if len(row) > 1 else row for row in rows]


def spelled(rows: Iterable[Line]) -> str:
    return " ".join(phrase.text for line in rows for phrase in line)


def _is_apart(before: Phrase, after: Word | Phrase, gap: float) -> bool:
    height = max(before.y1 - before.y0, after.y1 - after.y0)
    if gap <= FIGURES_APART * height or gap > APART * height:
        return gap > APART * height
    one, other = before.text.rpartition(" ")[2], after.text.partition(" ")[0]
    return is_figure(one) and is_figure(other) and not DIGIT_GROUPS.fullmatch(f"{one} {other}")


def _level(anchor: Phrase, phrase: Phrase) -> bool:
    drop = phrase.middle - anchor.middle
    one, other = anchor.height, phrase.height
    return drop <= (min(0.5 * one, 0.9 * other) if one > other else min(0.5 * other, 0.9 * one))


def _joined(row: Line) -> Line:
    line: Line = []
    for phrase in sorted(row, key=lambda phrase: phrase.x0):
        if not line:
            line.append(phrase)
            continue
        last = line[-1]
        tallest = phrase if phrase.height > last.height else last
        gap = (phrase.x0 - last.x1) / max(tallest.height, 1)
        signed = is_sign_of(last.text, phrase.text)
        if (_is_apart(last, phrase, phrase.x0 - last.x1) and not signed) or gap < -APART:
            line.append(phrase)
            continue
        rest = _attached(last, phrase) if gap < TOUCHING else " " + phrase.text
        box = last.x0, tallest.y0, max(last.x1, phrase.x1), tallest.y1
        line[-1] = Phrase(last.text + rest, *box, last.words + phrase.words)
    return line


def _attached(before: Word | Phrase, after: Word | Phrase) -> str:
    height = before.y1 - before.y0
    is_raised = after.y1 - after.y0 < 0.85 * height and before.y1 - after.y1 > 0.25 * height
    return raised(after.text) if is_raised else after.text
