"""Rows inside a table's body that are not records: footnotes, comments, and the header again."""

import numpy as np
import pyarrow.compute as pc

from documents.tables import blocks
from documents.tables.cells import NUMBER, TEXT, Mask, Rows, array, pick
from documents.tables.sheet import SAMPLE, Sheet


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
            found[at] = in_figures or bool(blocks.NOTE.match(sheet.said(body[at])[0]))
    end = len(body)
    while end > max(1, len(body) - SAMPLE) and sparse[end - 1] and sheet.kinds[body[end - 1]].max() < NUMBER:
        end -= 1
    clear = [
        at for at in range(end, len(body)) if found[at] or _is_footnote(sheet, body[at], body[:end], figures)
    ]
    if clear:
        found[end if width > 3 and not sparse[:end].any() else clear[0] :] = True
    return found


def _is_footnote(sheet: Sheet, row: int, records: Rows, figures: Mask) -> bool:
    column = int(np.argmax(sheet.kinds[row] > 0))
    if figures[column] and sheet.kinds[row, column] == TEXT:
        return True
    if sheet.used(records[-SAMPLE:])[:column].any():
        return False
    text = sheet.said(row)[0]
    longest = pc.max(pc.utf8_length(pick(sheet.columns[column], records[-1000:]))).as_py()
    stands_out = len(text) > 1.5 * longest and (text.count(" ") >= 3 or ": " in text)
    return bool(
        sheet.filled[row] == 1 and (stands_out or (blocks.reads_as_note(text) and len(text) > longest))
    )
