"""The looks of an OpenDocument spreadsheet. Each cell states its kind and its text, so no style is read."""

import re
from functools import lru_cache
from itertools import product
from typing import IO

from lxml import etree
from lxml.etree import _Element as Element

from documents import limits
from documents.readers import number_formats
from documents.readers.looks import Looks
from documents.readers.number_formats import Format

OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
SHEET, ROW = f"{TABLE}table", f"{TABLE}table-row"
ZEROS = str.maketrans("123456789", "0" * 9)


def looks(content: IO[bytes]) -> dict[str, Looks]:
    """By the sheet's name."""
    sheets, sheet, top = {}, Looks(), 0
    for _, element in etree.iterparse(content, tag=(SHEET, ROW), resolve_entities=False, huge_tree=True):
        if element.tag == SHEET:
            sheets[element.get(f"{TABLE}name", "")], sheet, top = sheet, Looks(), 0
        else:
            rows = range(top, top + _count(element, "rows-repeated"))
            _add(sheet, element, rows)
            top = rows.stop
        element.clear()
    return sheets


def _add(sheet: Looks, row: Element, rows: range) -> None:
    if row.get(f"{TABLE}visibility", "visible") != "visible" and any(map(len, row)):
        sheet.hidden_rows += len(rows)
    left = 0
    for cell in row.iterchildren(f"{TABLE}*"):
        columns = range(left, left + _count(cell, "columns-repeated"))
        left = columns.stop
        down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if down * across > 1:
            sheet.merged.append(((rows[0], columns[0]), (rows[0] + down - 1, columns[0] + across - 1)))
        if shown := _format(cell):
            limits.check_count(
                len(sheet.cells) + len(rows) * len(columns), limits.SHEET_CELLS, "cells in a sheet"
            )
            sheet.cells += product(rows, columns, [shown])


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))


def _format(cell: Element) -> Format | None:
    kind = cell.get(f"{OFFICE}value-type")
    if kind == "percentage":
        return Format("percent")
    if kind == "currency" and (currency := cell.get(f"{OFFICE}currency")):
        return number_formats.money(currency)
    text = cell.findtext("{*}p", "") if kind in ("float", "currency") else ""
    # Digits alone tell of a format only if they are padded or parted.
    return None if re.fullmatch("[1-9][0-9]*", text) else _parse(text.translate(ZEROS))


@lru_cache(1024)
def _parse(shape: str) -> Format | None:
    """A text such as `000-00` reads as its own format. A percent sign in it is a literal one."""
    return number_formats.parse(shape.replace("%", ""))
