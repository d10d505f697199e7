"""The looks of an xls workbook, through xlrd."""

import io
from pathlib import Path

import xlrd
from xlrd.sheet import Sheet

from documents.readers import number_formats
from documents.readers.looks import Looks
from documents.readers.number_formats import Format

EMPTY = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)


def looks(path: Path) -> list[Looks]:
    """Of each worksheet, in order."""
    log = io.StringIO()  # By default xlrd's remarks would be printed among a script's output.
    with xlrd.open_workbook(path, log, formatting_info=True, on_demand=True, ragged_rows=True) as book:
        # Not format_map, which assumes dollars where the file leaves the currency to the locale.
        codes = {str(each.format_key): each.format_str for each in book.format_list}
        styles = number_formats.by_style([str(style.format_key) for style in book.xf_list], codes)
        sheets = []
        for index in range(book.nsheets):
            sheets.append(_looks(book.sheet_by_index(index), styles))
            book.unload_sheet(index)
        return sheets


def _looks(sheet: Sheet, styles: dict[int, Format]) -> Looks:
    cells = [
        (row, column, shown)
        for row in range(sheet.nrows if styles else 0)
        for column, kind in enumerate(sheet.row_types(row))
        if kind not in EMPTY and (shown := styles.get(sheet.cell_xf_index(row, column)))
    ]
    hidden = sum(row.hidden for row in sheet.rowinfo_map.values())
    return Looks(may_merge=True, cells=cells, hidden_rows=hidden)
