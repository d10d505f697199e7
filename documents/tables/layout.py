"""Where the tables of a grid lie. Blank rows cut it into blocks; each starts a table, carries one on, or is notes."""

from dataclasses import dataclass, field

import numpy as np

from documents import limits
from documents.tables import blocks, headers
from documents.tables.cells import EMPTY, NUMBER, TEXT, Mask, Rows
from documents.tables.sheet import SAMPLE, Sheet

FEW = 8  # Rows that may be a summary or an export's details rather than a table.


@dataclass
class Region:
    sheet: Sheet
    header: Rows
    pieces: list[Rows]  # The runs of its body.
    above: list[int] = field(default_factory=list)  # The lines that lead up to it.
    below: list[int] = field(default_factory=list)

    @property
    def body(self) -> Rows:
        return np.concatenate(self.pieces)

    @property
    def sample(self) -> Rows:
        return np.concatenate([piece[:SAMPLE] for piece in self.pieces[:SAMPLE]])[:SAMPLE]

    @property
    def used(self) -> Mask:
        return self.sheet.used(np.concatenate([self.header, self.sample]))


def find(sheet: Sheet, rows: Rows | None = None) -> list[Region]:
    rows = np.flatnonzero(sheet.filled) if rows is None else rows[sheet.filled[rows] > 0]
    if not len(rows):
        return []
    if sheet.filled[rows].max() == 1:
        return [_single_column(sheet, rows)]
    regions: list[Region] = []
    loose: list[int] = []
    for block in blocks.cut(sheet, rows):
        last = regions[-1] if regions and regions[-1].sheet is sheet else None
        if sheet.filled[block].max() == 1 and not _is_list(sheet, block):
            loose += block.tolist()
            continue
        if last and _carries_on(last, block, loose):
            last.pieces += [np.array(loose, np.intp), block]
        else:
            found = _start(sheet, block)
            _share(sheet, loose, last, found[0], block)
            regions += found
        loose = []
        limits.check_count(len(regions), limits.TABLES, "tables")
    _share(sheet, loose, regions[-1], None, rows[:0])
    return _without_asides(regions)


def _start(sheet: Sheet, block: Rows) -> list[Region]:
    if sheet.filled[block].max() == 1:
        return [_single_column(sheet, block)]
    if len(sides := blocks.side_by_side(sheet, block)) > 1:
        return [region for side in sides for region in find(side, block)]
    start, stop = headers.locate(sheet, block)
    return [Region(sheet, block[start:stop], [block[stop:]], above=block[:start].tolist())]


def _is_list(sheet: Sheet, block: Rows) -> bool:
    """A table of one column among wider ones: a name over figures."""
    kinds = sheet.kinds[block].max(axis=1)
    return bool(len(block) > 2 and kinds[0] == TEXT and (kinds[1:] >= NUMBER).all())


def _single_column(sheet: Sheet, rows: Rows) -> Region:
    kinds = sheet.kinds[rows].max(axis=1)
    figures = np.flatnonzero(kinds >= NUMBER)
    start, stop = 0, len(rows)
    if len(figures) * 2 >= len(rows):
        gaps = np.flatnonzero(np.diff(rows) > 1) + 1
        start = max((int(gap) for gap in gaps if gap < figures[0] and kinds[gap] == TEXT), default=0)
        stop = min((int(gap) for gap in gaps if gap > figures[-1]), default=stop)
    while start < stop - 1 and sheet.said(rows[start])[0].startswith("# ") and kinds[start + 1] == TEXT:
        start += 1
    data = start + int(kinds[start] < NUMBER)
    return Region(sheet, rows[start:data], [rows[data:stop]], rows[:start].tolist(), rows[stop:].tolist())


def _carries_on(region: Region, block: Rows, between: list[int]) -> bool:
    """Whether a block is more rows of the table before it."""
    sheet, sample, used = region.sheet, region.sample, region.used
    wide = block[:SAMPLE][sheet.filled[block[:SAMPLE]] > 1]
    if not len(wide) or (sheet.used(wide[:1]) & ~used).any() or len(between) > 2:
        return False
    titled = bool(between) or wide[0] != block[0]
    if len(region.header) and sheet.row(wide[0]) == sheet.row(region.header[-1]):
        return not titled  # The header again, as on each page of a printout.
    if len(wide) > 1 and sheet.figure_columns(wide[1:]).any():
        start, stop = headers.locate(sheet, wide)
        if stop > start and (sheet.kinds[wide[start]][sheet.figure_columns(wide[1:])] >= TEXT).any():
            return False
    share = sheet.used(block[:SAMPLE]).sum() / used.sum()
    if not len(sample):
        return bool(share > 0.5)
    figures, kinds = sheet.figure_columns(sample), sheet.kinds[wide]
    if not figures.any():
        return not titled and bool(sheet.used(wide)[np.flatnonzero(used)[-1]] or len(wide) == 1)
    worded = figures & ((kinds == TEXT).sum(axis=0) > (kinds >= NUMBER).sum(axis=0))
    if blocks.names_total(sheet, wide[0]) and len(wide) <= FEW:
        return bool(worded.sum() <= 1 and not between)
    numbered = used & ~figures & sheet.figure_columns(wide) & (sheet.kinds[sample] != EMPTY).any(axis=0)
    return not worded.any() and not numbered.any() and bool(share > 0.5 or len(wide) > FEW)


def _share(sheet: Sheet, loose: list[int], before: Region | None, after: Region | None, block: Rows) -> None:
    """Lines between two tables are notes on the first, but for a last short one, which titles the second."""
    if after and after.sheet is sheet and not before:
        after.above[:0] = loose
    elif after and after.sheet is not sheet and not before:
        after.above[:0] = [row for row in loose if after.sheet.filled[row]]
    elif before:
        titles = after and loose and not after.above and not blocks.reads_as_note(sheet.said(loose[-1])[0])
        if after and titles and after.sheet.filled[loose[-1]]:
            after.above.append(loose.pop())
        before.below += loose


def _without_asides(regions: list[Region]) -> list[Region]:
    """A few rows with no header of their own, next to a real table, are notes on that table."""
    asides = [_is_aside(region, later) for region, later in zip(regions, [*regions[1:], None], strict=True)]
    if all(asides):
        return regions
    kept: list[Region] = []
    waiting: list[int] = []
    for region, aside in zip(regions, asides, strict=True):
        if not aside:
            region.above[:0] = waiting
            waiting = []
            kept.append(region)
        else:
            lines = [*region.above, *region.header.tolist(), *region.body.tolist(), *region.below]
            (kept[-1].below if kept else waiting).extend(lines)
    return kept


def _is_aside(region: Region, later: Region | None) -> bool:
    sheet, body = region.sheet, region.sample
    if len(body) > FEW or sheet.left:
        return False
    if not len(body) or not len(region.header):
        return True
    if region.used.sum() != 2 or later is None or later.used.sum() <= 2:
        return sheet.said(region.header[0])[0].endswith(":") and region.used.sum() == 2 and later is not None
    values = sheet.kinds[body][:, region.used]
    headed = len(body) > 1 and (values != TEXT).all(axis=0).any() and not sheet.has_figures(region.header[0])
    return sheet.said(region.header[0])[0].endswith(":") or not headed
