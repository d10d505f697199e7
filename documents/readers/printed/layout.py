"""Reading order, and text that keeps the page's alignment."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import median

from documents.readers.cells import is_figure
from documents.readers.printed.lines import Line, Phrase, lines
from documents.readers.printed.piece import Piece

LINE_CHARACTERS = 400
PROSE_WORDS = 5
PROSE_LINES = 5


def blocks(rows: list[Line], tables: Sequence[Piece]) -> list[list[Line]]:
    """Part columns of prose, which are read one after the other. All else is read across."""
    starts = Counter(round(phrase.x0) for line in rows for phrase in line[1:] if _is_prose(phrase))
    margins = Counter(round(line[0].x0) for line in rows if _is_prose(line[0]))
    for start, _ in starts.most_common(3):
        if starts[start] + margins[start] < PROSE_LINES:
            continue
        gutter = start - 3
        found: list[list[Line]] = []
        parted = False
        for crossed, group in groupby(rows, lambda line: _crosses(line, gutter, tables)):  # noqa: B023
            run = list(group)
            sides = None if crossed else _sides(run, gutter)
            if sides:
                found += [*blocks(sides[0], tables), *blocks(sides[1], tables), []]
                parted = True
            elif found:
                found[-1] += run
            else:
                found.append(run)
        if parted:
            return [block for block in found if block]
    return [rows] if rows else []


def typeset(block: list[Line]) -> str:
    """Each phrase starts at the character nearest its place, so that a table's columns stay columns."""
    every = [phrase for line in block for phrase in line]
    left, right = min(phrase.x0 for phrase in every), max(phrase.x1 for phrase in every)
    usual = median((phrase.x1 - phrase.x0) / len(phrase.text) for phrase in every)
    character = max(0.9 * usual, (right - left) / LINE_CHARACTERS, 0.1)
    written: list[str] = []
    above = None
    for line in block:
        if above and line[0].y0 - above.y1 > 0.8 * above.height:
            written.append("")
        text = ""
        for phrase in line:
            text = (text and text + "  ").ljust(round((phrase.x0 - left) / character)) + phrase.text
        written.append(text)
        above = line[0]
    return "\n".join(written)


def _is_prose(phrase: Phrase) -> bool:
    return len(phrase.words) >= PROSE_WORDS and phrase.x1 - phrase.x0 > 10 * phrase.height


def _crosses(line: Line, x: float, tables: Sequence[Piece]) -> bool:
    y = line[0].middle
    return any(phrase.x0 < x < phrase.x1 for phrase in line) or any(
        table.top < y < table.bottom and table.columns[0][0] < x < table.columns[-1][1] for table in tables
    )


def _sides(run: list[Line], gutter: float) -> tuple[list[Line], list[Line]] | None:
    if sum(any(is_figure(phrase.text) for phrase in line) for line in run) > len(run) / 3:
        return None  # A table with two wordy columns.
    left = lines(phrase for line in run for phrase in line if phrase.x0 < gutter)
    right = lines(phrase for line in run for phrase in line if phrase.x0 >= gutter)
    for edge in ([line[-1] for line in left], [line[0] for line in right]):
        if sum(map(_is_prose, edge)) < max(PROSE_LINES, len(edge) / 2):
            return None
    return left, right
