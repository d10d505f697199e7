"""Cutting a grid into blocks: at blank rows, at a new header, and at empty columns between tables."""

from itertools import pairwise

import numpy as np

from documents.tables import headers
from documents.tables.cells import EMPTY, NUMBER, TEXT, Rows
from documents.tables.labels import names_total
from documents.tables.sheet import FEW, SAMPLE, Sheet


def cut(sheet: Sheet, rows: Rows) -> list[Rows]:
    gaps = np.flatnonzero(np.diff(rows) > 1) + 1
    # Between two rows of the same build, a blank one is only spacing.
    alike = (sheet.kinds[rows[gaps]] == sheet.kinds[rows[gaps - 1]]).all(axis=1)
    alike &= (sheet.filled[rows[gaps]] > 1) & ~_heads_figures(sheet, rows, gaps)
    edges = np.concatenate([[0], gaps, [len(rows)]])
    sizes = np.diff(edges)
    for at in np.flatnonzero(alike & (sizes[:-1] > 2) & (sizes[1:] > 1) & (sizes[1:] <= FEW))[:SAMPLE]:
        before, after = rows[edges[at] : gaps[at]][-SAMPLE:], rows[gaps[at] : edges[at + 2]]
        figures = sheet.figure_columns(before)
        alike[at] = sheet.signs(after, figures) <= sheet.signs(before, figures)
    return [piece for block in np.split(rows, gaps[~alike]) for piece in _at_headers(sheet, block)]


def _heads_figures(sheet: Sheet, rows: Rows, at: Rows) -> np.ndarray:
    after = rows[np.minimum(at + 1, len(rows) - 1)]
    return np.asarray(((sheet.kinds[rows[at]] == TEXT) & (sheet.kinds[after] >= NUMBER)).any(axis=1))


def _at_headers(sheet: Sheet, block: Rows) -> list[Rows]:
    """Tables stacked with no blank row between them."""
    if len(block) < 5:
        return [block]
    figured = sheet.kinds[block[0] : block[-1] + 1].max(axis=1)[block - block[0]] >= NUMBER
    wordy = np.flatnonzero(~figured[:-1] & figured[1:] & (sheet.filled[block[:-1]] > 1))
    if not (wordy > 2).any():
        return [block]
    header, cuts = max(headers.locate(sheet, block)[1] - 1, 0), [0]
    for at in wordy[_heads_figures(sheet, block, wordy)]:
        title = int(sheet.filled[block[at - 1]] == 1 and not figured[at - 1])
        if at - title - header > 2 and _is_new_header(sheet, block[header:at], block[at:], bool(title)):
            cuts.append(at - title)
            header = at
    return np.split(block, cuts[1:])


def _is_new_header(sheet: Sheet, before: Rows, rows: Rows, titled: bool) -> bool:
    said, old = sheet.said(rows[0]), sheet.said(before[0])
    figures = sheet.figure_columns(rows[1:4])
    if len(set(said)) < len(said) or not (sheet.kinds[rows[0]][figures] == TEXT).all():
        return False
    if said == old:
        return titled
    moved = (figures != sheet.figure_columns(before[1:])).any() and figures.sum() > 1 and len(rows) > 2
    return titled or bool(set(said) & set(old)) or names_total(sheet, before[-1]) or bool(moved)


def side_by_side(sheet: Sheet, block: Rows) -> list[Sheet]:
    """An empty column parts two tables, unless it is only a spacer within one."""
    used = np.flatnonzero(sheet.used(block))
    runs = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    starts = [0]
    for run in runs[1:]:
        left, right = sheet.part(starts[-1], int(run[0])), sheet.part(int(run[0]), int(run[-1]) + 1)
        if len(run) > 1 and _stands_alone(left, right, block):
            starts.append(int(run[0]))
    return [sheet.part(start, stop) for start, stop in pairwise([*starts, len(sheet.columns)])]


def _stands_alone(left: Sheet, right: Sheet, block: Rows) -> bool:
    ours, theirs = ((side.kinds[block] != EMPTY).sum(axis=1) for side in (left, right))
    rows, other_rows, touched = block[ours > 1], block[theirs > 1], block[theirs > 0]
    if len(rows) < 2 or len(other_rows) < 2:
        return False
    figures = right.figure_columns(other_rows[1:SAMPLE])
    labelled = not figures[0] and figures.any() and left.figure_columns(rows[1:]).any()
    repeated = left.said(rows[0])[0] == right.said(other_rows[0])[0]
    # Optional columns are ragged; a table of another height is solid.
    solid = other_rows[-1] - other_rows[0] < len(other_rows) and touched[-1] - other_rows[-1] < 2
    shifted = touched[0] - rows[0] > 1 or abs(int(rows[-1] - other_rows[-1])) > int(figures[0])
    return bool(labelled or repeated or (solid and shifted))
