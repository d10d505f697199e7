"""XML Spreadsheet 2003, which business software exports as .xls or .xml and calamine does not read."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from documents import limits
from documents.content import Content, Grid
from documents.readers import number_formats, values, workbook, xml_files
from documents.readers.looks import Looks
from documents.readers.number_formats import Format

SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
STYLE = f"{SS}StyleID"
NAMED = {"Percent": "0%", "Euro Currency": "€0"}  # Formats that have a name in place of a code.


def read(path: Path) -> Content:
    root = xml_files.parse(path)
    formats = _formats(root)
    sheets = root.iter(f"{SS}Worksheet")
    return workbook.gather("xls", [(sheet.get(f"{SS}Name", ""), _grid(sheet, formats)) for sheet in sheets])


def _formats(root: Element) -> dict[str | None, Format | None]:
    """By style. One without a format has its parent's, which is defined before it."""
    formats: dict[str | None, Format | None] = {}
    for style in root.iter(f"{SS}Style"):
        own = style.find(f"{SS}NumberFormat")
        if own is None:
            formats[style.get(f"{SS}ID", "")] = formats.get(style.get(f"{SS}Parent"))
        else:
            code = own.get(f"{SS}Format", "")
            formats[style.get(f"{SS}ID", "")] = number_formats.parse(NAMED.get(code, code))
    return formats


def _column_styles(sheet: Element) -> dict[int, str | None]:
    styles: dict[int, str | None] = {}
    end = 0
    for column in sheet.iter(f"{SS}Column"):
        start = _number(column, "Index", end + 1) - 1
        end = min(start + 1 + _number(column, "Span"), limits.COLUMNS)
        styles |= dict.fromkeys(range(start, end), column.get(STYLE))
    return styles


def _grid(sheet: Element, formats: dict[str | None, Format | None]) -> Grid | None:
    rows: list[list[Any]] = []
    looks, styles = Looks(), _column_styles(sheet)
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
            if shown := formats.get(cell.get(STYLE) or row.get(STYLE) or styles.get(left)):
                looks.cells.append((len(rows) - 1, left, shown))
            if across or down:
                looks.merged.append(((len(rows) - 1, left), (top + down, left + across)))
    if not any(cell != "" for cells in rows for cell in cells):
        return None
    looks.apply(rows)
    return values.grid(rows, looks.merged)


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
