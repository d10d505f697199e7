"""The tables of one grid, each with its title, notes and totals set apart."""

from functools import partial

import numpy as np
import pyarrow as pa

from documents import limits
from documents.content import Grid
from documents.excerpts import clip, counted
from documents.tables import blocks, columns, layout, naming, strays, totals
from documents.tables.cells import EMPTY, NUMBER, TEXT, Mask, Rows, array, classify, each, pick, trimmed
from documents.tables.found import Found
from documents.tables.layout import Region
from documents.tables.sheet import Sheet
from documents.tables.verdict import Choices, Verdict


def tables(grid: Grid) -> list[Found]:
    """Takes the grid's columns, so that a large file's text is not held twice."""
    limits.check_count(len(grid.columns), limits.COLUMNS, "columns")
    if not grid.columns or not len(grid.columns[0]):
        return []
    text, grid.columns = grid.columns, []
    for index, cells in enumerate(text):
        text[index] = trimmed(cells)
    sheet = Sheet(text, classify(text, grid.stored), grid.merged)
    found = [_table(grid, region) for region in layout.find(sheet)]
    if len(found) > 1 and grid.name:
        for number, table in enumerate(found, 1):
            table.name = f"{grid.name}#{number}"
    return found


def _table(grid: Grid, region: Region) -> Found:
    sheet, header, body = region.sheet, region.header, region.body
    repeats = strays.repeated_headers(sheet, header, body)
    body = _without(body, repeats)
    aside = strays.notes(sheet, body, int(region.used.sum()))
    body, inside = _without(body, aside), [sheet.said(row) for row in body[aside]]
    opens = strays.headings(sheet, body)
    body, headings = _without(body, opens), body[opens]
    used = np.flatnonzero(sheet.used(header) | sheet.used(body))
    names = naming.names(sheet, header, used)
    typed = partial(_typed, grid, sheet, used, names, headings)
    table = typed(body)
    summed = totals.find(sheet, body, [verdict.values for verdict in table.verdicts if _is_number(verdict)])
    doubtful = body[summed.doubtful]
    if len(summed.rows):  # A total's label may have been all that kept a column from its type.
        del table
        total_rows, body = body[summed.rows], np.delete(body, summed.rows)
        table = typed(body)
        table.totals = typed(total_rows)
    _caption(table, grid, region, inside)
    table.oddities = [
        *grid.oddities,
        *_oddities(sheet, header, body, doubtful, int(repeats.sum()), len(used)),
    ]
    if grid.lengths is not None and len(header):
        _check_lengths(table, grid.lengths, sheet, header, body)
    return table


def _without(rows: Rows, unwanted: Mask) -> Rows:
    return rows[~unwanted] if unwanted.any() else rows


def _caption(table: Found, grid: Grid, region: Region, inside: list[layout.Line]) -> None:
    """The first and the nearest of the lone lines above a table are its title; the rest are notes."""
    title = [line for line in region.above if len(line) == 1 and not blocks.reads_as_note(line[0])]
    title = title[:1] + title[1:][-1:]
    table.title = ": ".join(filter(None, [grid.title, *(line[0] for line in title)])) or None
    table.notes = [*(line for line in region.above if line not in title), *inside, *region.below]
    table.name, table.page = grid.name, grid.page


def _is_number(verdict: Verdict) -> bool:
    return verdict.values is not None and verdict.values.type in (pa.int64(), pa.float64())


def _typed(grid: Grid, sheet: Sheet, used: Rows, names: list[str], headings: Rows, rows: Rows) -> Found:
    def judge(index: int) -> tuple[pa.ChunkedArray, pa.ChunkedArray | None, Verdict]:
        cells = columns.blank_as_null(pick(sheet.columns[used[index]], rows))
        stored = pick(grid.stored[sheet.left + used[index]], rows) if grid.stored else None
        verdict = columns.recognise(names[index], cells, Choices(), None if stored is None else array(stored))
        return (cells if verdict.values is None or verdict.assumed else verdict.values), stored, verdict

    cells, stored, verdicts = zip(*each(judge, range(len(used)), len(rows)), strict=True)
    if not len(headings):
        return Found(names, list(cells), list(verdicts), list(stored))
    labels = pa.chunked_array([[sheet.said(row)[0] for row in headings]])
    section = labels.take(np.searchsorted(headings, rows) - 1)
    verdict = Verdict(None, ["the heading that each row stands under"])
    return Found(
        naming.distinct([*names, "section"]), [*cells, section], [*verdicts, verdict], [*stored, None]
    )


def _oddities(sheet: Sheet, header: Rows, body: Rows, doubtful: Rows, repeats: int, width: int) -> list[str]:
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
    return oddities


def _examples(sheet: Sheet, rows: Rows) -> str:
    shown = "; ".join(repr(clip(" | ".join(sheet.said(row)), 60)) for row in rows[:3])
    return shown + (f" and {len(rows) - 3} more" if len(rows) > 3 else "")


def _check_lengths(table: Found, lengths: np.ndarray, sheet: Sheet, header: Rows, body: Rows) -> None:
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
    named = len(sheet.columns) - int(np.argmax(sheet.used(header)[::-1])) + sheet.left
    if len(shorter := body[lengths[body] < named]):
        table.oddities.append(f"Shorter than the header, and filled with nulls: {_examples(sheet, shorter)}.")
