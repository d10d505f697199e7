"""The column names that one or more header rows spell."""

from collections import Counter

from documents.tables.cells import Rows
from documents.tables.sheet import Sheet


def names(sheet: Sheet, header: Rows, columns: Rows) -> list[str]:
    written = spelled(sheet, header) if len(header) else [""] * len(sheet.columns)
    return distinct([written[column] for column in columns])


def spelled(sheet: Sheet, header: Rows) -> list[str]:
    """Each column's names from the top down, with a group's name repeated over the columns that it spans."""
    levels = [[" ".join(cell.split()) for cell in sheet.row(row)] for row in header]
    levels[1:] = [["" if cell in ("-", "–") else cell for cell in level] for level in levels[1:]]
    begun: set[int] = set()  # Columns at which this or a higher level starts a group.
    for depth, level in enumerate(levels[:-1]):
        begun |= {column for column, cell in enumerate(level) if cell}
        spans = [
            (left, right) for (top, left), (_, right) in sheet.merged if top == header[depth] and right > left
        ]
        merged = {column - sheet.left for left, right in spans for column in range(left + 1, right + 1)}
        below = [any(lower[column] for lower in levels[depth + 1 :]) for column in range(len(level))]
        for column in range(1, len(level)):
            spanned = column in merged if merged else below[column - 1] and below[column]
            if spanned and column not in begun:
                level[column] = level[column - 1]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]


def distinct(written: list[str]) -> list[str]:
    """Every column gets a name of its own: `column_3` for none, `price_2` for a second `price`."""
    taken, seen, result = set(written), Counter[str](), []
    for position, given in enumerate(written, 1):
        name = stem = given or f"column_{position}"
        seen[stem] += 1
        if seen[stem] > 1 or (not given and name in taken):
            while (name := f"{stem}_{max(seen[stem], 2)}") in taken:
                seen[stem] += 1
        taken.add(name)
        result.append(name)
    return result
