"""What a description has to say about a table's layout."""

import numpy as np

from documents.excerpts import clip, counted
from documents.tables.cells import EMPTY, NUMBER, TEXT, Rows, pick
from documents.tables.found import Found
from documents.tables.sheet import Sheet


def of_layout(sheet: Sheet, header: Rows, body: Rows, doubtful: Rows, repeats: int, width: int) -> list[str]:
    oddities = []
    if not len(header):
        oddities.append("No header row was found: the first row is data.")
    if len(header) > 1:
        oddities.append(f"Names are joined from {len(header)} header rows.")
    if repeats:
        oddities.append(f"The header is repeated in {counted(repeats, 'row')}, left out.")
    if len(doubtful):
        oddities.append(f"Kept as data, but may be totals: {_examples(sheet, doubtful)}.")
    lone = body[sheet.filled[body] == 1]
    lone = lone[sheet.kinds[lone].max(axis=1, initial=EMPTY) == TEXT]
    if width > 2 and len(lone) and (sheet.kinds[body[:1000]] >= NUMBER).any():
        oddities.append(f"Kept as data, but hold only a label and may be headings: {_examples(sheet, lone)}.")
    resumed = body[1:][np.diff(body) > 1]
    resumed = resumed[sheet.filled[resumed - 1] == 0]
    if len(resumed) and len(resumed) * 3 < len(body) + 3:
        oddities.append(f"The table was taken to go on after a blank row, at {_examples(sheet, resumed)}.")
    if _labels_runs(sheet, body[:1000]):
        oddities.append("The first column names only the first row of each group, it seems: use ffill().")
    return oddities


def _labels_runs(sheet: Sheet, rows: Rows) -> bool:
    """As a pivot table does. Grouping by such a column would silently drop most rows."""
    used = np.flatnonzero(sheet.used(rows))
    if len(rows) < 4 or len(used) < 3:
        return False
    first, second = used[:2]
    named = sheet.kinds[rows, first] != EMPTY
    if not (named[0] and 2 <= named.sum() <= len(rows) * 2 / 3 and sheet.kinds[rows, second].all()):
        return False
    return bool(len(pick(sheet.columns[first], rows[named]).unique()) == named.sum())


def _examples(sheet: Sheet, rows: Rows) -> str:
    shown = "; ".join(repr(clip(" | ".join(sheet.said(row)), 60)) for row in rows[:3])
    return shown + (f" and {len(rows) - 3} more" if len(rows) > 3 else "")


def check_lengths(table: Found, lengths: np.ndarray, sheet: Sheet, header: Rows, body: Rows) -> None:
    """In a CSV, a row with values past the header's end has probably been shifted by a stray separator."""
    expected = int(lengths[header].max())
    longer = body[lengths[body] > expected]
    longer = longer[sheet.kinds[longer, max(expected - sheet.left, 0) :].any(axis=1)]
    if len(longer):
        table.problem = (
            f"The header has {expected} fields, but there are more in {counted(len(longer), 'row')}, "
            f"first in row {longer[0] + 1}: {_examples(sheet, longer[:1])}. A separator without quotes may "
            "have shifted values into the wrong columns. Correct the file, or pass lenient=True to load the "
            "rows as they are."
        )
        if len(longer) == len(body):
            table.problem += (
                " If the first column is the one without a name, start the header with a separator."
            )
    named = len(sheet.columns) - int(np.argmax(sheet.used(header)[::-1])) + sheet.left
    if len(shorter := body[lengths[body] < named]):
        table.oddities.append(f"Shorter than the header, and filled with nulls: {_examples(sheet, shorter)}.")
