"""Joining the pieces of a table that runs over several pages."""

import re
from dataclasses import dataclass, field, replace

from documents.content import Grid
from documents.readers.cells import Cell, grid, is_figure, rows_of
from documents.readers.printed.piece import Piece, overlapped

FOOT = 0.75  # A table that ends above this share of its page was not cut by the page's end.
HEADER_ROWS = 4
PAGE_NUMBER = re.compile(r"(?i)\b(page|seite|pagina|página|p\.) ?\d+|^\W*\d+\W*$|\b\d+ ?(/|of) ?\d+$")
CONTINUED = re.compile(r"(?i)\b(continued|cont['’.]d?|fortsetzung|suite|continuación|vervolg)(?!\w)")


@dataclass
class Table:
    first: Piece
    page: int
    cells: list[Cell]
    last_page: int
    is_sure: bool  # Its first piece is a table by itself.
    is_cut: bool = False
    below: list[str] = field(default_factory=list)
    oddities: list[str] = field(default_factory=list)


class Stitcher:
    def __init__(self) -> None:
        self._tables: list[Table] = []
        self._open: Table | None = None
        self._seen: set[str] = set()

    def add(self, page: int, height: float, pieces: list[Piece], lines: list[str]) -> None:
        """Take the next page's pieces, from the top, and its lines."""
        before, self._open = self._open, None
        here = {PAGE_NUMBER.sub("", line) for line in lines}
        running, self._seen = (self._seen & here) | {""}, here
        for piece in pieces:
            table = before and self._continued(before, piece, page, running)
            is_table = _is_table(piece.cells, piece.ruled)
            if table or is_table:
                before = None
            if table is None:
                table = Table(piece, page, list(piece.cells), page, is_table)
                self._tables.append(table)
            table.is_cut, table.below = piece.bottom > FOOT * height, piece.below
            # A running footer lines up like a row, but is narrower than the table over it.
            if not self._open or is_table or _outweighs(piece, self._open):
                self._open = table

    def grids(self) -> list[Grid]:
        grids = []
        for table in self._tables:
            if table.is_sure or (table.last_page > table.page and _is_table(table.cells, table.first.ruled)):
                grids.append(grid(table.cells, page=table.page, title=table.first.title))
                spread = [f"Joined from pages {table.page} to {table.last_page}."]
                grids[-1].oddities = spread * (table.last_page > table.page) + table.oddities
        return grids

    def _continued(self, table: Table, piece: Piece, page: int, running: set[str]) -> Table | None:
        cells = _in_columns(piece, table.first)
        if cells is None:
            return None
        repeated = _repeated_rows(table.first.cells, cells)
        if not repeated and _has_own_header(table.first.cells, cells):
            return None
        between = [*table.below, *piece.above]
        is_next = (
            table.is_cut
            and len(table.below) <= 3
            and all(PAGE_NUMBER.sub("", line) in running for line in between)
        )
        if not (is_next or any(map(CONTINUED.search, table.below[:3] + piece.above[-3:]))):
            if _is_table(cells, piece.ruled):
                table.oddities.append(
                    f"A table on page {page} has the same columns, and may continue this one."
                )
            return None
        body = [cell for cell in cells if cell.row >= repeated]
        shift = max(cell.row + cell.rows for cell in table.cells[-200:]) - repeated
        table.cells += [replace(cell, row=cell.row + shift) for cell in body]
        table.last_page = page
        return table


def _outweighs(piece: Piece, table: Table) -> bool:
    return (
        len(piece.columns) >= len(table.first.columns) and not table.is_sure and table.last_page == table.page
    )


def _in_columns(piece: Piece, first: Piece) -> list[Cell] | None:
    """The piece's cells in the table's columns, if they stand under them."""
    places = list(range(len(piece.columns)))
    if _texts(piece.cells, 0) != _texts(first.cells, 0):
        hits = [
            overlapped(first.columns, left + 3 * piece.ruled, right - 3 * piece.ruled)
            for left, right in piece.columns
        ]
        places = [hit[0] for hit in hits if len(hit) == 1]
        if not len(set(places)) == len(hits) > len(first.columns) / 2:
            return None
    elif len(places) != len(first.columns):
        return None
    return [replace(cell, column=places[cell.column]) for cell in piece.cells]


def _texts(cells: list[Cell], row: int) -> list[str]:
    return [cell.text for cell in cells if cell.row == row]


def _repeated_rows(first: list[Cell], cells: list[Cell]) -> int:
    """How many header rows are printed again. A row of data that happens to come twice is none."""
    for row in range(HEADER_ROWS):
        texts = _texts(cells, row)
        if not texts or texts != _texts(first, row) or (row > 0 and any(map(is_figure, texts))):
            return row
    return HEADER_ROWS


def _has_own_header(first: list[Cell], cells: list[Cell]) -> bool:
    figures = {cell.column for cell in first if cell.row > 0 and is_figure(cell.text)}
    over = [cell.text for cell in cells if cell.row == 0 and cell.column in figures]
    return bool(over) and not any(character.isdigit() for text in over for character in text)


def _is_table(cells: list[Cell], ruled: bool) -> bool:
    """Tell tables from lists, addresses, forms and labels in charts, which line up too."""
    if len(cells) < 4:
        return False
    rows = rows_of(cells[:2000])
    least = 1 if ruled else max(1, len(rows[0]) / 3)
    full = [row for row in rows if sum(map(bool, row)) > least]
    if len(full) < 2 or ruled:
        return len(full) >= 2
    columns = list(zip(*full[1:], strict=True))
    if sum(row[0].endswith(":") for row in full) > len(full) / 2:
        return False
    if all(is_figure(text) for row in rows for text in row if text) and len(columns) == 2:
        return False
    figures = [sum(map(is_figure, column)) > len(column) / 2 for column in columns]
    if len(columns) == 2:
        return len(full) >= 3 and figures[1]
    is_terse = sum(len(text.split()) for row in full for text in row) < 4 * len(full) * len(columns)
    return any(figures[1:]) or (len(full) >= 4 and is_terse)
