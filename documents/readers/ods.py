"""The looks of an OpenDocument spreadsheet. Each cell states its kind and its text, so no style is read."""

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
KIND, REPEATED = f"{OFFICE}value-type", f"{TABLE}number-columns-repeated"
DOWN, ACROSS = f"{TABLE}number-rows-spanned", f"{TABLE}number-columns-spanned"
ZEROS = str.maketrans("123456789", "0" * 9)


def looks(content: IO[bytes]) -> dict[str, Looks]:
    """By the sheet's name."""
    sheets, sheet, top = {}, Looks(), 0
    for _, element in etree.iterparse(content, tag=(SHEET, ROW), resolve_entities=False, huge_tree=True):
        if element.tag == SHEET:
            sheets[element.get(f"{TABLE}name", "")], sheet, top = sheet, Looks(), 0
        else:
            rows = range(top, top + int(element.get(f"{TABLE}number-rows-repeated", 1)))
            _add(sheet, element, rows)
            top = rows.stop
        element.clear()
    return sheets


def _add(sheet: Looks, row: Element, rows: range) -> None:
    if row.get(f"{TABLE}visibility", "visible") != "visible" and any(map(len, row)):
        sheet.hidden_rows += len(rows)
    left = 0
    for cell in row.iterchildren(f"{TABLE}*"):
        said = dict(cell.items())  # One call into lxml in place of five.
        start, left = left, left + int(said.get(REPEATED, 1))
        if DOWN in said or ACROSS in said:
            last = rows[0] + int(said.get(DOWN, 1)) - 1, start + int(said.get(ACROSS, 1)) - 1
            sheet.merged.append(((rows[0], start), last))
        if shown := _format(cell, said):
            count = len(sheet.cells) + len(rows) * (left - start)
            limits.check_count(count, limits.SHEET_CELLS, "cells in a sheet")
            sheet.cells += product(rows, range(start, left), [shown])


def _format(cell: Element, said: dict[str, str]) -> Format | None:
    kind = said.get(KIND)
    if kind == "percentage":
        return Format("percent")
    if kind == "currency" and (currency := said.get(f"{OFFICE}currency")):
        return number_formats.money(currency)
    if kind not in ("float", "currency") or not len(cell):
        return None
    text = cell[-1].text or ""  # A comment comes first.
    # Digits alone tell of a format only if they are padded.
    return None if text.isdecimal() and text[0] != "0" else _parse(text.translate(ZEROS))


@lru_cache(1024)
def _parse(shape: str) -> Format | None:
    """A text such as `000-00` reads as its own format. A percent sign in it is a literal one."""
    return number_formats.parse(shape.replace("%", ""))
