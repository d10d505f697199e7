"""Excel and OpenDocument workbooks, through calamine."""

import re
from pathlib import Path
from typing import Any

import python_calamine as calamine

from documents import limits
from documents.content import Content, Grid, Unreadable
from documents.excerpts import first
from documents.readers import delimited, values
from documents.readers.paging import paginate
from documents.readers.xlsx import Package


def read(path: Path) -> Content:
    suffix = path.suffix.lower()[1:]
    content = Content(suffix if suffix in ("xls", "xlsm", "xlsb", "ods") else "xlsx")
    with Package(path) as package, path.open("rb") as file:
        try:
            # From a stream, calamine goes by the content rather than by the suffix.
            book = calamine.CalamineWorkbook.from_filelike(file)
        except calamine.CalamineError as error:
            if isinstance(error, calamine.PasswordError) or package.encrypted:
                raise Unreadable("It is encrypted. Save a copy without the password.") from error
            raise
        limits.check_count(len(book.sheet_names), limits.TABLES, "sheets")
        empty = []
        for about in book.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            if grid := _sheet(book, about, package):
                content.tables.append(grid)
            else:
                empty.append(repr(about.name))
    if not content.tables:
        raise Unreadable("All its sheets are empty. Check that it is the right file.")
    _prose_as_text(content)
    if empty:
        content.warnings.append(f"Empty sheets: {', '.join(first(empty, 10, 40))}.")
    return content


def _prose_as_text(content: Content) -> None:
    """A sheet of remarks beside the data is text to be read, not one more table to choose from."""
    remarks = [grid for grid in content.tables if isinstance(grid, Grid) and _is_prose(grid)]
    if remarks and len(remarks) < len(content.tables):
        content.tables = [grid for grid in content.tables if not any(grid is each for each in remarks)]
        texts = ("\n".join([f"Sheet {grid.name}:", *grid.columns[0].to_pylist()]) for grid in remarks)
        content.pages, content.flowing = paginate("\n\n".join(texts)), True


def _is_prose(grid: Grid) -> bool:
    if len(grid.columns) > 1 or len(grid.columns[0]) > 200:
        return False
    lines = [line for line in grid.columns[0].to_pylist() if line]
    sentences = [line.count(" ") >= 2 for line in lines]
    named = re.fullmatch(r"(?i)read ?_?me|notes?|info|about|cover|instructions|hinweise", grid.name or "")
    return any(sentences) and (bool(named) or all(sentences))


def _sheet(book: calamine.CalamineWorkbook, about: calamine.SheetMetadata, package: Package) -> Grid | None:
    looks = package.looks(about.name)
    sheet = book.get_sheet_by_name(about.name, load_merged_cells=looks.may_merge)
    if sheet.start is None:
        return None
    limits.check_count(sheet.height * sheet.width, limits.SHEET_CELLS, "cells in a sheet")
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    top, left = sheet.start
    looks.apply(rows, top, left)
    spans = looks.may_merge and sheet.merged_cell_ranges
    merged = [((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in spans or []]
    merged = [span for span in merged if 0 <= span[0][0] < sheet.height and 0 <= span[0][1] < sheet.width]
    grid = delimited.split_lines(values.grid(rows, merged))
    grid.name = about.name
    grid.oddities += looks.oddities
    if about.visible != calamine.SheetVisibleEnum.Visible:
        grid.oddities.append("The sheet is hidden.")
    return grid
