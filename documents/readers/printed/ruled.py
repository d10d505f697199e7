"""Tables whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from documents.readers.cells import Cell, is_figure
from documents.readers.printed.lines import Line, Phrase, lines, phrases, spelled
from documents.readers.printed.piece import Piece

SLACK = 2.5  # Points by which strokes may miss each other and still look like one.
RULES = 2000  # More strokes in one direction are a drawing.

Box = tuple[int, int, int, int]


class Rule(NamedTuple):
    """A horizontal stroke at y = `at`, or a vertical one at x = `at`."""

    at: float
    start: float
    end: float


class Lattice:
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        self.xs, self.ys = _edges(down, across), _edges(across, down)
        self._across, self._down = _by_edge(across, self.ys), _by_edge(down, self.xs)

    def holds(self, phrase: Phrase) -> bool:
        x = (phrase.x0 + phrase.x1) / 2
        return self.ys[0] < phrase.middle < self.ys[-1] and self.xs[0] < x < self.xs[-1]

    def boxed(self, phrase: Phrase) -> Iterator[tuple[Box, Phrase]]:
        """A phrase and its cell. It is cut where a stroke runs between two words, as in narrow cells."""
        y = phrase.middle
        box = self.cell((phrase.x0 + phrase.x1) / 2, y)
        if self.xs[box[1]] - SLACK <= phrase.x0 and phrase.x1 <= self.xs[box[3]] + SLACK:
            yield box, phrase
            return
        by_cell = defaultdict(list)
        for word in phrase.words:
            by_cell[self.cell((word.x0 + word.x1) / 2, y)].append(word)
        yield from ((box, part) for box, words in by_cell.items() for part in phrases(words, phrase.text))

    def cell(self, x: float, y: float) -> Box:
        """The top, left, bottom and right edges nearest a point that are drawn."""
        left, right = _walls(self.xs, self._down, x, y)
        top, bottom = _walls(self.ys, self._across, y, x)
        return top, left, bottom, right


def find(across: list[Rule], down: list[Rule], loose: list[Phrase]) -> tuple[list[Piece], list[Phrase]]:
    """The tables, and the phrases outside them."""
    pieces = []
    for lattice in _lattices(_welded(across), _welded(down)) if across and down else []:
        inside = [phrase for phrase in loose if lattice.holds(phrase)]
        if piece := _piece(lattice, inside):
            pieces.append(piece)
            loose = [phrase for phrase in loose if not lattice.holds(phrase)]
    return pieces, loose


def _welded(rules: list[Rule]) -> list[Rule]:
    """Join strokes that continue or double each other."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > SLACK:
            levels.append([])
        levels[-1].append(rule)
    welded: list[Rule] = []
    for level in levels:
        at = level[0].at
        for _, start, end in sorted(level, key=lambda rule: rule.start):
            if welded and welded[-1].at == at and start <= welded[-1].end + SLACK:
                welded[-1] = Rule(at, welded[-1].start, max(end, welded[-1].end))
            else:
                welded.append(Rule(at, start, end))
    return [rule for rule in welded if rule.end - rule.start > 2 * SLACK]


def _lattices(across: list[Rule], down: list[Rule]) -> Iterator[Lattice]:
    if not (0 < len(across) <= RULES and 0 < len(down) <= RULES):
        return
    y, left, right = np.array(across).T[:, :, None]
    x, top, bottom = np.array(down).T
    reach = 1.5 * SLACK
    meets = (left - reach <= x) & (x <= right + reach) & (top - reach <= y) & (y <= bottom + reach)
    unseen = meets.any(axis=0)
    while unseen.any():
        columns = np.arange(len(down)) == unseen.argmax()
        while ((reached := meets[meets[:, columns].any(axis=1)].any(axis=0)) != columns).any():
            columns = reached
        unseen &= ~columns
        rows = np.flatnonzero(meets[:, columns].any(axis=1))
        lattice = Lattice([across[i] for i in rows], [down[i] for i in np.flatnonzero(columns)])
        if len(lattice.xs) > 2 and len(lattice.ys) > 1:
            yield lattice


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where the rules are, and where the crossing ones end in a table with open sides."""
    edges = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < edges[0] - 3 * SLACK) + edges + [end] * (end > edges[-1] + 3 * SLACK)


def _by_edge(rules: list[Rule], edges: list[float]) -> list[list[Rule]]:
    drawn: list[list[Rule]] = [[] for _ in edges]
    for rule in rules:
        drawn[bisect(edges, rule.at) - 1].append(rule)
    return drawn


def _walls(edges: list[float], drawn: list[list[Rule]], at: float, along: float) -> tuple[int, int]:
    after = min(max(bisect(edges, at), 1), len(edges) - 1)
    before = after - 1
    while before > 0 and not _passes(drawn[before], along):
        before -= 1
    while after < len(edges) - 1 and not _passes(drawn[after], along):
        after += 1
    return before, after


def _passes(rules: list[Rule], along: float) -> bool:
    for _, start, end in rules:  # noqa: SIM110 (a generator doubles the cost of the innermost loop)
        if start <= along <= end:
            return True
    return False


def _piece(lattice: Lattice, inside: list[Phrase]) -> Piece | None:
    boxes = defaultdict(list)
    for phrase in inside:
        for box, part in lattice.boxed(phrase):
            boxes[box].append(part)
    filled = {box: lines(held) if held[1:] else [held] for box, held in sorted(boxes.items())}
    tops, lefts = {box[0] for box in filled}, {box[1] for box in filled}
    if min(len(tops), len(lefts)) < 2 or _hides_cells(filled.values()):  # One row is a header in a box.
        return None
    cells = [cell for box, rows in filled.items() for cell in _cells(box, rows, lattice.xs)]
    return Piece(cells, list(pairwise(lattice.xs)), lattice.ys[0], lattice.ys[-1], ruled=True)


def _cells(box: Box, rows: list[Line], xs: list[float]) -> list[Cell]:
    """A box is one cell, unless it holds a row of names, each over its own share of the columns."""
    top, left, bottom, right = box
    share, rest = divmod(right - left, len(rows[0]))
    if len(rows) == 1 and len(rows[0]) > 1 and not rest:
        placed = list(zip(rows[0], range(left, right, share), strict=True))
        if all(xs[at] - SLACK <= name.x0 and name.x1 <= xs[at + share] + SLACK for name, at in placed):
            return [Cell(name.text, top, at, bottom - top, share) for name, at in placed]
    return [Cell(spelled(rows), top, left, bottom - top, right - left)]


def _hides_cells(filled: Iterable[list[Line]]) -> bool:
    """Whether boxes hold several figures each: then not every cell is drawn, and alignment has to tell."""
    counts = [sum(is_figure(phrase.text) for line in rows for phrase in line) for rows in filled]
    return sum(count for count in counts if count > 1) > sum(counts) / 4
