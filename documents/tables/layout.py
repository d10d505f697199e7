"""Where the tables of a grid lie. Each block of rows starts a table, carries one on, or is notes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from documents import limits
from documents.tables import blocks, headers
from documents.tables.cells import NUMBER, TEXT, Mask, Rows
from documents.tables.labels import names_total, reads_as_note
from documents.tables.sheet import FEW, SAMPLE, Sheet

Line = list[str]


@dataclass
class Region:
    sheet: Sheet
    header: Rows
    pieces: list[Rows]  # The runs of its body.
    above: list[Line] = field(default_factory=list)  # The lines that lead up to it.
    below: list[Line] = field(default_factory=list)

    @property
    def body(self) -> Rows:
        return np.concatenate(self.pieces) if len(self.pieces) > 1 else self.pieces[0]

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
            _share(_lines(sheet, loose), regions[-1] if regions else None, found[0])
            regions += found
        loose = []
        limits.check_count(len(regions), limits.TABLES, "tables")
    regions[-1].below += _lines(sheet, loose)
    return _without_asides(regions)


def _start(sheet: Sheet, block: Rows) -> list[Region]:
    if sheet.filled[block].max() == 1:
        return [_single_column(sheet, block)]
    if len(sides := blocks.side_by_side(sheet, block)) > 1:
        return [region for side in sides for region in find(side, block)]
    start, stop = headers.locate(sheet, block)
    return [Region(sheet, block[start:stop], [block[stop:]], above=_lines(sheet, block[:start]))]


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
    return Region(
        sheet, rows[start:data], [rows[data:stop]], _lines(sheet, rows[:start]), _lines(sheet, rows[stop:])
    )


def _carries_on(region: Region, block: Rows, between: list[int]) -> bool:
    """Whether a block is more rows of the table before it."""
    sheet, sample, used = region.sheet, region.sample, region.used
    wide = block[:SAMPLE][sheet.filled[block[:SAMPLE]] > 1]
    if not len(wide) or (sheet.used(wide[:1]) & ~used).any() or len(between) > 2:
        return False
    titled = bool(between) or wide[0] != block[0]
    if len(region.header) and sheet.row(wide[0]) == sheet.row(region.header[-1]):
        return not titled  # The header again, as on each page of a printout.
    if _has_header(region, wide, titled):
        return False
    share = sheet.used(block[:SAMPLE]).sum() / used.sum()
    if not len(sample):
        return bool(share > 0.5)
    figures, kinds = sheet.figure_columns(sample), sheet.kinds[wide]
    if not figures.any():
        return not titled and bool(share > 0.5)
    worded = figures & ((kinds == TEXT).sum(axis=0) > (kinds >= NUMBER).sum(axis=0))
    if names_total(sheet, wide[0]) and len(wide) <= FEW:
        return bool(worded.sum() <= 1 and not between)
    numbered = ~figures & sheet.figure_columns(wide) & sheet.used(sample)
    if worded.any() or numbered.any():
        return False
    return len(wide) > FEW or bool(share > 0.5 and sheet.signs(wide, figures) <= sheet.signs(sample, figures))


def _has_header(region: Region, rows: Rows, titled: bool) -> bool:
    sheet = region.sheet
    figures = sheet.figure_columns(rows[1:])
    if not figures.any():
        return False
    start, stop = headers.locate(sheet, rows)
    names = sheet.kinds[rows[start:stop]][:, figures]
    # One amount that looks like a year is no header, unless years headed the table before.
    dated = titled or any(map(sheet.has_figures, region.header)) or (names >= NUMBER).sum() > 2
    return bool((names == TEXT).any() or (dated and (names >= NUMBER).any()))


def _lines(sheet: Sheet, rows: Iterable[int]) -> list[Line]:
    return [sheet.said(row) for row in rows]


def _share(lines: list[Line], before: Region | None, after: Region) -> None:
    """Lines between two tables are notes on the first, but for a last short one, which titles the second."""
    if not before:
        after.above[:0] = lines
        return
    if lines and not after.above and not reads_as_note(lines[-1][0]):
        after.above.append(lines.pop())
    before.below += lines


def _without_asides(regions: list[Region]) -> list[Region]:
    """A few rows with no header of their own, next to a real table, are notes on that table."""
    asides = [_is_aside(region, later) for region, later in zip(regions, [*regions[1:], None], strict=True)]
    if all(asides):
        return regions
    kept: list[Region] = []
    waiting: list[Line] = []
    for region, aside in zip(regions, asides, strict=True):
        if not aside:
            region.above[:0] = waiting
            waiting = []
            kept.append(region)
        else:
            lines = [*region.above, *_lines(region.sheet, [*region.header, *region.body]), *region.below]
            (kept[-1].below if kept else waiting).extend(lines)
    return kept


def _is_aside(region: Region, later: Region | None) -> bool:
    sheet, body, width = region.sheet, region.sample, region.used.sum()
    if len(body) > FEW or sheet.left:
        return False
    if not len(body) or not len(region.header):
        return True
    if later is None:
        return False
    if width == 2 and sheet.said(region.header[0])[0].endswith(":"):
        return True
    values = sheet.kinds[body]
    named = (sheet.kinds[region.header[-1]] == TEXT) & (values >= NUMBER).any(axis=0)
    headed = (named & (values != TEXT).all(axis=0)).any() and (len(body) > 1 or width > 2)
    return not headed and bool(later.used.sum() > (2 if width == 2 else 2 * width))
