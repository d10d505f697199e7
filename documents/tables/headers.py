"""Which rows of a block are its header, and the column names that they spell."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from documents.tables.cells import DATE, EMPTY, MISSING, NUMBER, TEXT, YEAR, Mask, Rows
from documents.tables.sheet import SAMPLE, Sheet

DEEPEST = 5
UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£°].{0,3}|[A-Z]{3}|[a-zµ]{1,2}[²³23]?(/[a-z]{1,2})?|units?|pcs|days|hours"
)


def locate(sheet: Sheet, rows: Rows) -> tuple[int, int]:
    """The header is `rows[start:stop]`, perhaps empty. What is above it is not data; what is below is."""
    lead = _lead(sheet, rows)
    figures = sheet.figure_columns(rows[lead + 1 :])
    data = next(
        (at for at in range(lead, min(len(rows), lead + SAMPLE)) if _is_data(sheet, rows[at:], figures)), None
    )
    if data == lead or (len(rows) == lead + 1 and sheet.has_figures(rows[lead])):
        # A lone name that is not in the first column heads an indexed series rather than titles it.
        series = (
            lead and sheet.filled[rows[lead]] == 2 and _lone_above_last(sheet, rows[lead - 1], rows[lead])
        )
        return (lead - 1, lead) if series else (lead, lead)
    main = _main(sheet, rows, lead, data, figures)
    start, stop = main, main + 1
    while stop < min(data or 0, main + DEEPEST) and _continues(sheet, rows[start:stop], rows[stop:], figures):
        stop += 1
    used = sheet.used(rows[main : stop + SAMPLE])
    while start > max(0, stop - DEEPEST) and _groups(sheet, rows[start - 1], rows[start:stop], used):
        start -= 1
    return start, stop


def _lone_above_last(sheet: Sheet, above: int, row: int) -> bool:
    return bool(np.array_equal(np.flatnonzero(sheet.kinds[above]), np.flatnonzero(sheet.kinds[row])[1:]))


def _lead(sheet: Sheet, rows: Rows) -> int:
    """How many rows of titles, comments and `key, value` pairs come first."""
    filled = sheet.filled[rows[:1000]]
    lone = 0
    while lone < len(filled) - 1 and (filled[lone] == 1 or _is_comment(sheet, rows[lone:])):
        lone += 1
    wide = lone + int(np.argmax(filled[lone:] > 2))
    if wide in (lone, len(rows) - 1) or wide - lone > 30:
        return lone
    kinds, below = sheet.kinds[rows[wide]], sheet.figure_columns(rows[wide + 1 :])
    if below.any():
        return wide if not _is_data(sheet, rows[wide:], below) and (kinds[below] != EMPTY).any() else lone
    keyed = sheet.said(rows[lone])[0].endswith(":")
    return wide if keyed or (filled[wide] > 3 and not sheet.has_figures(rows[wide])) else lone


def _is_comment(sheet: Sheet, rows: Rows) -> bool:
    """A line that starts with `#` and was split only because it holds a separator."""
    below = sheet.filled[rows[1:SAMPLE]]
    return sheet.said(rows[0])[0].startswith("# ") and bool(sheet.filled[rows[0]] < below.max() - 1)


def _is_data(sheet: Sheet, rows: Rows, figures: Mask) -> bool:
    """Whether the first row has figures where the rows below do, and these are values rather than labels."""
    kinds = sheet.kinds[rows[0]]
    count, words = (kinds[figures] >= NUMBER).sum(), (kinds[figures] == TEXT).sum()
    return bool(count and count >= words and not labels_by_figures(sheet, rows))


def labels_by_figures(sheet: Sheet, rows: Rows) -> bool:
    """Whether the first row names its columns by years, dates or 1, 2, 3."""
    kinds, below = sheet.kinds[rows[0]], sheet.kinds[rows[1:SAMPLE]]
    at = np.flatnonzero(kinds >= NUMBER)
    if not len(at) or not len(below):
        return False
    unlike = (below[:, at] == kinds[at]).sum(axis=0) * 2 < (below[:, at] == NUMBER).sum(axis=0)
    if np.isin(kinds[at], (YEAR, DATE)).all():
        return bool(unlike.any() or (len(at) > 1 and _counts_up(sheet, rows[0], at, rows[1])))
    cornerless = kinds[0] == EMPTY and (below[:, 0] != EMPTY).all() and (kinds[1:] != EMPTY).all()
    if len(at) >= (1 if cornerless else 3) and _counts_up(sheet, rows[0], at, rows[1]):
        return bool(sheet.columns[at[0]][rows[0]].as_py() in ("0", "1")) and (at[0] > 0 or len(at) > 3)
    return bool(
        ((kinds == TEXT) & sheet.figure_columns(rows[1:]) & ~(below == TEXT).any(axis=0)).any()
    ) and _rises(sheet.row(rows[0]), at)


def _rises(cells: list[str], at: Rows) -> bool:
    values = [cells[column] for column in at]
    return all(value.isdecimal() for value in values) and all(int(a) < int(b) for a, b in pairwise(values))


def _counts_up(sheet: Sheet, row: int, at: Rows, next_row: int) -> bool:
    def counts(cells: list[str]) -> bool:
        return _rises(cells, at) and int(cells[at[-1]]) - int(cells[at[0]]) == len(at) - 1

    return counts(sheet.row(row)) and (len(at) == 1 or not counts(sheet.row(next_row)))


def _main(sheet: Sheet, rows: Rows, lead: int, data: int | None, figures: Mask) -> int:
    """The row that names the most columns."""
    if data is None:
        filled = sheet.filled[rows[lead : lead + SAMPLE]]
        return lead + int(np.argmax(filled * 2 >= np.median(filled)))
    named = sheet.kinds[rows[lead:data]] >= TEXT
    named[0] |= sheet.kinds[rows[lead]] == MISSING  # NA can be a name, but not a better one.
    best = int(np.argmax(named[:, figures].sum(axis=1) * named.shape[1] + named.sum(axis=1)))
    # Under a header that lacks only the index's name, a fuller row is a record with words for numbers.
    first = sheet.said(rows[lead])
    complete = named[0, 1:][sheet.used(rows[data : data + SAMPLE])[1:]].all() and len(set(first)) == len(
        first
    )
    return lead if complete and not named[0, 0] and figures.sum() == 1 else lead + best


def _continues(sheet: Sheet, header: Rows, rows: Rows, figures: Mask) -> bool:
    """Whether the row under a header holds more of it: subordinate names or units."""
    kinds, named = sheet.kinds[rows[0]], sheet.used(header)
    words = kinds >= TEXT
    if words.sum() > 1 and not (words & named).any():
        return True
    cells = [cell for cell, kind in zip(sheet.row(rows[0]), kinds, strict=True) if kind >= TEXT]
    labels = sheet.used(rows[1:SAMPLE]) & ~figures
    if (kinds[figures] != EMPTY).sum() * 2 < figures.sum() and not all(map(UNIT.fullmatch, cells)):
        return False
    if not words[labels].any():
        return (
            bool(kinds[figures].any())
            and (bool(labels.any()) or len(cells) > 1)
            and (bool(cells) or bool(labels.any() and not kinds[labels].any()))
        )
    if not words[figures].any():
        return False
    return all(map(UNIT.fullmatch, cells)) or (words[figures].all() and _unclear(sheet, header, figures))


def _unclear(sheet: Sheet, header: Rows, used: Mask) -> bool:
    """Whether some columns lack a name, or share one. The first is often an index, and needs none."""
    spelled = [name for name, wanted in zip(_spelled(sheet, header), used, strict=True) if wanted]
    return len(set(spelled)) < len(spelled) or "" in spelled[1:]


def _groups(sheet: Sheet, row: int, header: Rows, used: Mask) -> bool:
    """Whether the row above a header names groups of its columns."""
    at = np.flatnonzero(sheet.kinds[row])
    first = int(np.argmax(used))
    if header[0] - row > 1 or at[-1] <= first or sheet.said(row)[0].endswith(":"):
        return False
    if _unclear(sheet, header, used):
        return True
    spans = np.diff([*at, len(used) - int(np.argmax(used[::-1]))])
    repeated = len(set(sheet.said(row))) < len(at) and len(set(sheet.said(row))) > 1
    return bool(len(at) > 1 and ((at[0] > first and (spans > 1).all()) or repeated))


def _spelled(sheet: Sheet, header: Rows) -> list[str]:
    levels = [[" ".join(cell.split()) for cell in sheet.row(row)] for row in header]
    begun: set[int] = set()  # Columns at which a higher level starts a group.
    for depth, level in enumerate(levels[:-1]):
        starts = {column for column, cell in enumerate(level) if cell}
        below = sheet.used(header[depth + 1 :])
        reach = {
            left - sheet.left: right - sheet.left
            for (top, left), (_, right) in sheet.merged
            if top == header[depth]
        }
        end = -1
        for column in range(len(level)):
            if column in starts:
                end = reach.get(column, column) if reach else len(level) if below[column] else column
            elif column <= end and column not in begun and (reach or below[column]):
                level[column] = level[column - 1]
        begun |= starts
    for level in levels[1:]:
        level[:] = ["" if cell in ("-", "–") else cell for cell in level]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]


def names(sheet: Sheet, header: Rows, columns: Rows) -> list[str]:
    spelled = _spelled(sheet, header) if len(header) else [""] * len(sheet.columns)
    return distinct([spelled[column] for column in columns])


def distinct(spelled: list[str]) -> list[str]:
    """Every column gets a name of its own: `column_3` for none, `price_2` for a second `price`."""
    taken, seen, result = set(spelled), Counter[str](), []
    for position, given in enumerate(spelled, 1):
        name = stem = given or f"column_{position}"
        seen[stem] += 1
        if seen[stem] > 1 or (not given and name in taken):
            while (name := f"{stem}_{max(seen[stem], 2)}") in taken:
                seen[stem] += 1
        taken.add(name)
        result.append(name)
    return result
