"""Where the cells of an HTML table stand."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from documents import limits
from documents.readers.cells import Cell, is_figure, is_sign_of

PICTURE = re.compile(r"\[Picture: [^\]]*\]")
SUFFIXES = frozenset([")", "%", ")%", "%)"])


def place(
    table: LexborNode, text: Callable[[LexborNode], str], is_hidden: Callable[[LexborNode], bool]
) -> list[Cell]:
    placed: list[Cell] = []
    top = 0
    for group in _groups(table):
        rows = (
            []
            if is_hidden(group)
            else [row for row in group.iter() if row.tag == "tr" and not is_hidden(row)]
        )
        taken_until: dict[int, int] = {}
        for index, row in enumerate(rows):
            column, line = 0, []
            for node in row.iter():
                if node.tag not in ("td", "th") or is_hidden(node):
                    continue
                while taken_until.get(column, 0) > index:
                    column += 1
                left = len(rows) - index  # A span ends with its group of rows, and 0 means all of it.
                down, across = (
                    min(whole(node, "rowspan", 1) or left, left),
                    min(whole(node, "colspan", 1) or 1, 1000),
                )
                if down > 1:
                    taken_until |= dict.fromkeys(range(column, column + across), index + down)
                line.append(Cell(text(node), top + index, column, down, across))
                column += across
                limits.check_count(column, limits.COLUMNS, "columns")
            placed += _with_signs(line)
        top += len(rows)
    return _under_wide_figures(placed)


def holds_data(table: LexborNode, placed: list[Cell]) -> bool:
    """Pages and mail also use tables to lay things out."""
    filled = [cell for cell in placed if cell.text]
    is_wide = len({cell.column for cell in filled}) > 1 or table.css_first("th") is not None
    is_tall = len({cell.row for cell in filled}) > 1
    return is_wide and is_tall and table.attributes.get("role") not in ("presentation", "none")


def value(text: str) -> str:
    """A cell on one line. A picture, such as a flag beside a country, counts only when it is alone."""
    return " ".join(PICTURE.sub("", text).split() or text.split())


def whole(node: LexborNode, attribute: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", node.attributes.get(attribute) or "")
    return int(digits[1]) if digits else default


def _groups(table: LexborNode) -> Iterator[LexborNode]:
    """As they are shown, which is not always as they are written."""
    for tag in ("thead", "tbody", "tfoot"):
        yield from (group for group in table.iter() if group.tag == tag)


def _with_signs(line: list[Cell]) -> list[Cell]:
    """Financial statements give `$`, `)` and `%` cells of their own, beside the figure."""
    joined: list[Cell] = []
    for cell in line:
        last = joined[-1] if joined else None
        if last and is_sign_of(last.text, cell.text) and last.column > 0:
            last.text += cell.text
            last.columns += cell.columns
        elif last and cell.text in SUFFIXES and last.text[-1:].isdigit() and last.column > 0:
            last.text += cell.text
        else:
            joined.append(cell)
    return joined


def _under_wide_figures(placed: list[Cell]) -> list[Cell]:
    """A figure that took in its sign's column, and one without a sign below it, are in one column."""
    wide = {cell.column for cell in placed if cell.columns == 2 and is_figure(cell.text)}
    by_column = defaultdict(list)
    for cell in placed:
        if cell.text:
            by_column[cell.column].append(cell)
    for left in wide:
        if {cell.row for cell in by_column[left]}.isdisjoint(cell.row for cell in by_column[left + 1]):
            for cell in by_column[left + 1]:
                cell.column, cell.columns = left, cell.columns + 1
    return placed
