"""XML Spreadsheet 2003, which business software exports as .xls or .xml and calamine does not read."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from documents import limits
from documents.content import Content, Grid, Unreadable
from documents.readers import values, xml_files

SS = "{urn:schemas-microsoft-com:office:spreadsheet}"


def read(path: Path) -> Content:
    sheets = xml_files.parse(path).iter(f"{SS}Worksheet")
    content = Content("xls", tables=[grid for sheet in sheets if (grid := _grid(sheet))])
    if not content.tables:
        raise Unreadable("All its sheets are empty. Check that it is the right file.")
    return content


def _grid(sheet: Element) -> Grid | None:
    rows: list[list[Any]] = []
    merged = []
    for row in sheet.iter(f"{SS}Row"):
        # An index, counted from 1, skips the empty rows or cells before it.
        top = _number(row, "Index", len(rows) + 1) - 1
        limits.check_count(top, limits.SHEET_CELLS // 10, "rows")
        rows += [[] for _ in range(top + 1 - len(rows))]
        cells = rows[-1]
        for cell in row.iterfind(f"{SS}Cell"):
            left = _number(cell, "Index", len(cells) + 1) - 1
            across, down = _number(cell, "MergeAcross"), _number(cell, "MergeDown")
            limits.check_count(left + across, limits.COLUMNS, "columns")
            cells += [""] * (left - len(cells)) + [_value(cell.find(f"{SS}Data"))] + [""] * across
            if across or down:
                merged.append(((len(rows) - 1, left), (top + down, left + across)))
    if not any(cell != "" for cells in rows for cell in cells):
        return None
    grid = values.grid(rows, merged)
    grid.name = sheet.get(f"{SS}Name")
    return grid


def _number(element: Element, name: str, default: int = 0) -> int:
    return int(element.get(SS + name, default))


def _value(data: Element | None) -> str | float | bool:
    if data is None:
        return ""
    text, kind = "".join(data.itertext()), data.get(f"{SS}Type")
    if kind == "Boolean" and text in ("0", "1"):
        return text == "1"
    if kind == "DateTime":  # A time of day is written on the last day of 1899.
        return text.removeprefix("1899-12-31T").removesuffix(".000").removesuffix("T00:00:00")
    if kind != "Number":
        return text
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:  # Exporters call any cell of a numeric column a number.
        return text
