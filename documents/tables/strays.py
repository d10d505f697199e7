"""Rows inside a table's body that are not records: footnotes, comments, and the header again."""

import re

import numpy as np
import pyarrow.compute as pc

from documents.tables.cells import DATE, NUMBER, TEXT, Mask, Rows, array, pick
from documents.tables.labels import NOTE, names_total, reads_as_note
from documents.tables.matching import matches
from documents.tables.sheet import FEW, SAMPLE, Sheet

RULE = re.compile(r":?[-=_]+:?")
HEADING_STYLES = (".*:", "[A-Z][A-Z &/-]{3,}")


def repeated_headers(sheet: Sheet, header: Rows, body: Rows) -> Mask:
    found = np.zeros(len(body), bool)
    for row in header:
        same = np.arange(len(body))
        for column in np.flatnonzero(sheet.kinds[row]):
            if len(same):
                cells = sheet.columns[column]
                same = same[array(pc.equal(pick(cells, body[same]), cells[row]))]
        if sheet.filled[row] > 1:
            found[same[sheet.filled[body[same]] == sheet.filled[row]]] = True
    return found


def rules(sheet: Sheet, body: Rows) -> Mask:
    """The lines of dashes that database consoles draw under a header and over a total."""
    found = np.zeros(len(body), bool)
    for at in {0, *range(max(len(body) - FEW, 0), len(body))} if len(body) else ():
        if not sheet.has_figures(body[at]):
            cells = sheet.said(body[at])
            found[at] = all(map(RULE.fullmatch, cells)) and max(map(len, cells)) > 2
    return found


def notes(sheet: Sheet, body: Rows, width: int) -> Mask:
    """A row with one cell may as well be a record with gaps, so only clear cases are taken out."""
    found = np.zeros(len(body), bool)
    if width < 2 or not len(body):
        return found
    sparse = sheet.filled[body] <= max(1, width // 2 if width > 3 else 1)
    figures = sheet.figure_columns(body[~sparse])
    lone = np.flatnonzero(sheet.filled[body] == 1)
    if len(lone) * 2 < len(body):  # More than that, and lone cells are how the records look.
        for at in lone[sheet.kinds[body[lone]].max(axis=1) == TEXT]:
            in_figures = bool(sheet.kinds[body[at]][figures].any()) and figures.sum() < width
            found[at] = in_figures or bool(NOTE.match(sheet.said(body[at])[0]))
    end = len(body)
    while end > 1 and sheet.filled[body[end - 1]] < width and _is_stamp(sheet, body[end - 1], figures):
        end -= 1
        found[end] = True
    while end > max(1, len(body) - SAMPLE) and sparse[end - 1] and sheet.kinds[body[end - 1]].max() < NUMBER:
        end -= 1
    clear = [
        at for at in range(end, len(body)) if found[at] or _is_footnote(sheet, body[at], body[:end], figures)
    ]
    if clear:
        found[end if width > 3 and not sparse[:end].any() else clear[0] :] = True
    return found


def _is_stamp(sheet: Sheet, row: int, figures: Mask) -> bool:
    """A line such as `Generated, 2024-01-31`."""
    dated = (sheet.kinds[row] == DATE).any() or (figures[0] and sheet.kinds[row, 0] == TEXT)
    return bool(dated and sheet.filled[row] == 2 and NOTE.match(sheet.said(row)[0]))


def _is_footnote(sheet: Sheet, row: int, records: Rows, figures: Mask) -> bool:
    column = int(np.argmax(sheet.kinds[row] > 0))
    if figures[column] and sheet.kinds[row, column] == TEXT:
        return True
    if sheet.used(records[-SAMPLE:])[:column].any():
        return False
    text = sheet.said(row)[0]
    longest = pc.max(pc.utf8_length(pick(sheet.columns[column], records[-1000:]))).as_py()
    stands_out = len(text) > 1.5 * longest and (text.count(" ") >= 3 or ": " in text)
    return bool(sheet.filled[row] == 1 and (stands_out or (reads_as_note(text) and len(text) > longest)))


def headings(sheet: Sheet, body: Rows) -> Mask:
    """Labels that open sections. Without a sign such as spacing, they may be records with gaps."""
    found: Mask = sheet.filled[body] == 1
    at = np.flatnonzero(found)
    if len(at) < 2 or at[0] or found[-1] or (np.diff(at) == 1).any():
        return np.zeros(len(body), bool)
    column = int(np.argmax(sheet.kinds[body[0]] > 0))
    labels, others = (pick(sheet.columns[column], body[rows]) for rows in (found, ~found))
    alike = (sheet.kinds[body[at], column] >= TEXT).all() and sheet.figure_columns(body[~found]).any()
    spaced = all(not sheet.filled[row - 1] or names_total(sheet, row - 1) for row in body[at[1:]])
    styled = any(
        matches(labels, style).all() and not matches(others, style).all() for style in HEADING_STYLES
    )
    apart = alike and (spaced or styled or not sheet.kinds[body[~found], column].any())
    return found if apart else np.zeros_like(found)
