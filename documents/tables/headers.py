"""Which rows of a block are its header. In doubt, the first row is the header and the second is data."""

import re
from itertools import pairwise

import numpy as np

from documents.tables.cells import DATE, EMPTY, MISSING, NUMBER, TEXT, YEAR, Mask, Rows
from documents.tables.naming import spelled
from documents.tables.sheet import SAMPLE, Sheet
from documents.tables.spellings import CURRENCY, UNIT

DEEPEST = 5
UNITS = re.compile(
    rf"[(\[].*[)\]]|(?:in )?(?:{CURRENCY}|{UNIT})(?:[ /].*|[kmM]|'?000s?)?|°.{{0,2}}|deg[CF]?"
    r"|[kmµ]?[gmslLtVAW][²³23]?(?:/\w{1,3})?|h|min|[hk]?Pa|bar|k?Hz|ppm"
    r"|units?|pcs|count|number|days|hours|years|percent"
)
AMOUNTS = re.compile(r"(?i)amount|value|price|cost|quantity|qty|count|sales|revenue|score|betrag|montant")


def locate(sheet: Sheet, rows: Rows) -> tuple[int, int]:
    """The header is `rows[start:stop]`, perhaps empty. What is above it is not data; what is below is."""
    lead = _lead(sheet, rows)
    figures = _figures(sheet, rows[lead + 1 :])
    used = sheet.used(rows[lead + 1 : lead + SAMPLE])
    if _is_data(sheet, rows[lead:], figures) or (len(rows) == lead + 1 and sheet.has_figures(rows[lead])):
        return lead - _heads_series(sheet, rows, lead), lead
    # Only years and dates can be a second row of names, and only under a header that needs one.
    complete = not _unclear(sheet, rows[lead : lead + 1], used)
    later = range(lead + 1, min(len(rows), lead + SAMPLE))
    counted = (sheet.kinds[rows[: SAMPLE + lead]] == NUMBER).any(axis=1)
    data = next((at for at in later if _is_data(sheet, rows[at:], figures, complete or counted[at])), None)
    start = lead if complete else _main(sheet, rows, lead, data, figures)
    stop = start + 1
    while stop < min(data or 0, start + DEEPEST) and _continues(
        sheet, rows[start:stop], rows[stop:], figures
    ):
        stop += 1
    used = sheet.used(rows[start : stop + SAMPLE])
    while start > max(0, stop - DEEPEST) and _groups(sheet, rows[start - 1], rows[start:stop], used, figures):
        start -= 1
    while stop - start > 1 and _says_one_thing(sheet, rows[start:stop], used):
        start += 1
    return start, stop


def _figures(sheet: Sheet, rows: Rows) -> Mask:
    """The columns of figures, even where a tall header outnumbers a short body."""
    kinds = sheet.kinds[rows[:SAMPLE]]
    counted = np.cumsum(kinds >= NUMBER, axis=0)
    words_first = ~((kinds == TEXT) & (counted > 0)).any(axis=0) & ~(kinds[DEEPEST:] == TEXT).any(axis=0)
    return np.asarray(sheet.figure_columns(rows) | (words_first & (counted > 1).any(axis=0)))


def _heads_series(sheet: Sheet, rows: Rows, lead: int) -> bool:
    """A lone name over the second of two columns is their header, not a title."""
    above, row = (np.flatnonzero(sheet.kinds[rows[at]]) for at in (max(lead - 1, 0), lead))
    return len(row) == 2 and np.array_equal(above, row[1:])


def _lead(sheet: Sheet, rows: Rows) -> int:
    """How many rows of titles, comments and `key, value` pairs come first."""
    filled = sheet.filled[rows[:1000]]
    lone = 0
    while lone < len(filled) - 1 and (filled[lone] == 1 or _is_comment(sheet, rows[lone:])):
        lone += 1
    if filled.max() == 2:
        return lone + _pairs(sheet, rows[lone:])
    wide = lone + int(np.argmax(filled[lone:] > 2))
    if wide in (lone, len(rows) - 1) or wide - lone > 30:
        return lone
    kinds, below = sheet.kinds[rows[wide]], sheet.figure_columns(rows[wide + 1 :])
    if below.any():
        return wide if not _is_data(sheet, rows[wide:], below) and (kinds[below] >= TEXT).all() else lone
    keyed = sheet.said(rows[lone])[0].endswith(":")
    return wide if keyed or (filled[wide] > 3 and not sheet.has_figures(rows[wide])) else lone


def _pairs(sheet: Sheet, rows: Rows) -> int:
    """Above a table of two columns, `Date, 2024-01-31` is as wide as the header."""
    kinds = sheet.kinds[rows[:SAMPLE]]
    for at in range(1, min(DEEPEST, len(kinds) - 1)):
        if (kinds[at] == TEXT).sum() == 2 and (kinds[at + 1 :] == NUMBER).any(axis=1).all():
            keyed = all(sheet.said(row)[0].endswith(":") for row in rows[:at])
            return at if keyed or ((kinds[:at] == DATE).any() and not (kinds[at + 1 :] == DATE).any()) else 0
    return 0


def _is_comment(sheet: Sheet, rows: Rows) -> bool:
    """A line that starts with `#` and was split only because it holds a separator."""
    first = sheet.said(rows[0])[0]
    narrow = sheet.filled[rows[0]] < np.median(sheet.filled[rows[1:SAMPLE]])
    return first.startswith("#") and not first.startswith("# of") and len(first) > 1 and bool(narrow)


def _is_data(sheet: Sheet, rows: Rows, figures: Mask, surely: bool = False) -> bool:
    """Whether the first row has figures where the rows below do, and these are values rather than labels."""
    kinds = sheet.kinds[rows[0]]
    count, words = (kinds[figures] >= NUMBER).sum(), (kinds[figures] == TEXT).sum()
    return bool(count and (surely or (count >= words and not _labels_by_figures(sheet, rows))))


def _labels_by_figures(sheet: Sheet, rows: Rows) -> bool:
    """Whether the first row names its columns by years, dates or 1, 2, 3."""
    kinds, below = sheet.kinds[rows[0]], sheet.kinds[rows[1:SAMPLE]]
    at = np.flatnonzero(kinds >= NUMBER)
    if not len(below):
        return False
    steps, next_steps = (_steps(sheet.row(row), at) for row in rows[:2])
    counts = steps is not None and set(steps) <= {1} and (not steps or steps != next_steps)
    if np.isin(kinds[at], (YEAR, DATE)).all():
        unlike = (below[:, at] == kinds[at]).sum(axis=0) * 2 < (below[:, at] == NUMBER).sum(axis=0)
        if unlike.any() or (counts and len(at) > 1):
            return True
    cornerless = kinds[0] == EMPTY and (below[:, 0] != EMPTY).all() and (kinds[1:] != EMPTY).all()
    if counts and sheet.row(rows[0])[at[0]] in ("0", "1") and (cornerless or len(at) > (2 if at[0] else 3)):
        return True
    # A word over nothing but figures is a name, and so are rising numbers beside it.
    named = (kinds == TEXT) & (below >= NUMBER).all(axis=0)
    rising = steps is not None and all(step > 0 for step in steps)
    return rising and (bool(named.any()) or _is_spelled_apart(sheet, rows, at))


def _steps(cells: list[str], at: Rows) -> list[float] | None:
    values = [cells[column].removesuffix("%") for column in at]
    plain = all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", value) for value in values)
    return [float(b) - float(a) for a, b in pairwise(values)] if plain else None


def _is_spelled_apart(sheet: Sheet, rows: Rows, at: Rows) -> bool:
    """Whether the first row alone has percent signs, as the quantiles `25%, 50%, 75%` do."""
    first, *others = (["%" in cells[column] for column in at] for cells in map(sheet.row, rows[:DEEPEST]))
    return len(at) > 1 and all(first) and not any(map(any, others))


def _main(sheet: Sheet, rows: Rows, lead: int, data: int | None, figures: Mask) -> int:
    """The first row that names as many columns of figures as any."""
    if data is None:
        filled = sheet.filled[rows[lead : lead + SAMPLE]]
        return lead + int(np.argmax(filled * 2 >= np.median(filled)))
    named = sheet.kinds[rows[lead:data]][:, figures] >= TEXT
    named[0] |= sheet.kinds[rows[lead]][figures] == MISSING  # NA can be a name, but not a better one.
    return lead + int(np.argmax(named.sum(axis=1)))


def _continues(sheet: Sheet, header: Rows, rows: Rows, figures: Mask) -> bool:
    """Whether the row under a header holds more of it: subordinate names or units."""
    kinds, named = sheet.kinds[rows[0]], sheet.used(header)
    words = kinds >= TEXT
    cells = [cell for cell in sheet.said(rows[0]) if cell not in ("-", "–")]
    labels = sheet.used(rows[1:SAMPLE]) & ~figures
    if words.sum() > 1 and not (words & named).any():
        return True
    if not kinds[figures].any():
        return False
    if all(map(UNITS.fullmatch, cells)):
        return bool(cells) or bool(labels.any() and not kinds[labels].any())
    if figures.sum() == 1 and words[labels].all() and AMOUNTS.fullmatch(sheet.row(rows[0])[figures.argmax()]):
        return True
    if words[figures].sum() < max(2, figures.sum() / 2):
        return False
    if not words[labels].any():
        return True
    units = [cell for cell, figure in zip(sheet.row(rows[0]), figures, strict=True) if figure and cell]
    if all(map(UNITS.fullmatch, units)):
        return True
    varied = len(set(units)) == len(units) > 2
    return bool(
        words[figures].all() and (varied or _unclear(sheet, header, figures) or not named[labels].any())
    )


def _unclear(sheet: Sheet, header: Rows, used: Mask) -> bool:
    """Whether some columns lack a name, or share one. The first is often an index, and needs none."""
    names = [name for name, wanted in zip(spelled(sheet, header), used, strict=True) if wanted]
    return len(set(names)) < len(names) or "" in names[1:]


def _groups(sheet: Sheet, row: int, header: Rows, used: Mask, figures: Mask) -> bool:
    """Whether the row above a header names groups of its columns."""
    at, said = np.flatnonzero(sheet.kinds[row]), sheet.said(row)
    first = int(np.argmax(used))
    if header[0] - row > 1 or at[-1] <= first or said[0].endswith(":"):
        return False
    if _unclear(sheet, header, used) or _is_band(sheet, row, header, used, figures):
        return True
    spans = np.diff([*at, len(used) - int(np.argmax(used[::-1]))])
    under_corner = (
        at[0] > first or not sheet.kinds[header[0], first] or sheet.row(header[0])[first] == said[0]
    )
    spans = spans[at > first]
    return bool(under_corner and len(spans) > 1 and (spans > 1).all())


def _is_band(sheet: Sheet, row: int, header: Rows, used: Mask, figures: Mask) -> bool:
    """One name over all the columns to the right of the labels, where a title would start at the left."""
    above, names = sheet.row(row), sheet.row(header[0])
    # The labels' own name may stand on either line.
    at = [column for column, cell in enumerate(above) if cell and names[column] not in ("", cell)]
    if not at or len({above[column] for column in at}) > 1:
        return False
    labels, under = used[: at[0]], used[at[0] :]
    merged = any(
        (top, left - sheet.left) == (row, at[0]) and right > left for (top, left), (_, right) in sheet.merged
    )
    opens = merged or labels.sum() == 1 or not figures[at[0] - 1]
    return bool(labels.any() and opens and under.sum() > 1 and (merged or figures[at[0] :][under].all()))


def _says_one_thing(sheet: Sheet, header: Rows, used: Mask) -> bool:
    """A top row that repeats one label over all names that are clear without it only makes them longer."""
    said = sheet.said(header[0])
    everywhere = len(set(said)) == 1 and len(said) >= max(used.sum(), 3)
    return bool(everywhere and not _unclear(sheet, header[1:], used))
