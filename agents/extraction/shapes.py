"""Which lines look like rows of one table, so that a row that a model passed over is noticed."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

CELLS = re.compile(r"\s{2,}|[\t|;]")
FIGURE = re.compile(r"\W*(?:[A-Z]{3} ?)?\d[\d\W]*(?:[^\W\d]{1,6}\W*){0,2}")  # With its currency or unit.
MANY = 5  # So many alike are no tax summary, wherever they stand.


def shape(text: str) -> str:
    """An `n` for each cell that is a figure and a `t` for text between them. Empty unless like a row."""
    cells = CELLS.split(text.strip())
    if len(cells) == 1:
        cells = text.split(",") if re.search(r"[^\d\s],\S|\d,[^\d\s]", text) else text.split()
    kinds = "".join("n" if len(cell) < 40 and FIGURE.fullmatch(cell) else "t" for cell in cells if cell)
    merged = re.sub("t+", "t", kinds)
    return merged if len(merged) >= 3 and "nn" in merged else ""


def passed_over(shapes: Mapping[int, str], rows: Collection[int], used: Collection[int]) -> list[int]:
    """Lines that are not `used`, look like those of `rows`, and stand among them or next to them."""
    if not (known := {shapes[line] for line in rows if line in shapes}):
        return []
    alike = {line for line, each in shapes.items() if each in known and line not in used}
    counts = Counter(shapes[line] for line in alike)
    first, last = min(rows), max(rows)
    while first - 1 in alike:
        first -= 1
    while last + 1 in alike:
        last += 1
    return sorted(line for line in alike if first <= line <= last or counts[shapes[line]] >= MANY)
