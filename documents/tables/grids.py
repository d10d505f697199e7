"""The tables of one grid, each with its title, notes and totals set apart."""

from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from documents import limits
from documents.content import Grid
from documents.tables import captions, columns, layout, naming, oddities, strays, totals
from documents.tables.cells import Mask, Rows, each, pick, trimmed
from documents.tables.found import Found
from documents.tables.kinds import classify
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
    for earlier, table in pairwise(found):
        captions.free_corner(earlier, table)
    if len(found) > 1 and grid.name:
        for number, table in enumerate(found, 1):
            table.name = f"{grid.name}#{number}"
    return found


def _table(grid: Grid, region: Region) -> Found:
    sheet, header, body = region.sheet, region.header, region.body
    repeats = strays.repeated_headers(sheet, header, body)
    body = _without(body, repeats | strays.rules(sheet, body))
    aside = strays.notes(sheet, body, int(region.used.sum()))
    body, inside = _without(body, aside), [sheet.said(row) for row in body[aside]]
    opens = strays.headings(sheet, body)
    body, headings = _without(body, opens), body[opens]
    used = np.flatnonzero(sheet.used(header) | sheet.used(body))
    names = naming.names(sheet, header, used)
    typed = partial(_typed, grid, sheet, used, names, headings)
    table = typed(body)
    summed = totals.find(sheet, body, _numbers(table))
    doubtful = body[summed.doubtful]
    if len(summed.rows):  # A total's label may have been all that kept a column from its type.
        del table
        total_rows, body = body[summed.rows], np.delete(body, summed.rows)
        table = typed(body)
        table.totals = typed(total_rows)
    captions.attach(table, grid, region, inside)
    table.oddities = [
        *grid.oddities,
        *oddities.of_layout(sheet, header, body, doubtful, int(repeats.sum()), len(used)),
    ]
    if grid.lengths is not None and len(header):
        oddities.check_lengths(table, grid.lengths, sheet, header, body)
    return table


def _without(rows: Rows, unwanted: Mask) -> Rows:
    return rows[~unwanted] if unwanted.any() else rows


def _numbers(table: Found) -> list[pa.ChunkedArray]:
    """What to add up. Where the decimal mark is still open, `1,200` counts as thousands, as totals grow."""
    found = []
    for name, cells, stored, verdict in zip(
        table.names, table.cells, table.stored, table.verdicts, strict=True
    ):
        if verdict.needs == "decimal":
            choices = Choices("." if "," in verdict.example else ",")
            verdict = columns.recognise(name, cells, choices, stored)
        if verdict.values is not None and verdict.values.type in (pa.int64(), pa.float64()):
            found.append(verdict.values)
    return found


def _typed(grid: Grid, sheet: Sheet, used: Rows, names: list[str], headings: Rows, rows: Rows) -> Found:
    def judge(index: int) -> tuple[pa.ChunkedArray, pa.ChunkedArray | None, Verdict]:
        cells = columns.blank_as_null(pick(sheet.columns[used[index]], rows))
        stored = pick(grid.stored[sheet.left + used[index]], rows) if grid.stored else None
        verdict = columns.recognise(names[index], cells, Choices(), stored)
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
