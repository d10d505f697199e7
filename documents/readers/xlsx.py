"""The looks of an xlsx workbook. Its sheets are searched as bytes, since parsing them again would be slow."""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache
from xml.etree import ElementTree

from documents import limits
from documents.readers import number_formats
from documents.readers.looks import Looks
from documents.readers.number_formats import Format

DIMENSION = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)')
STYLED_CELL = rb'<c r="([A-Z]+)(\d+)"(?: t="n")? s="(%s)"[^>/]*>(?!</c>)'
UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
EMPTY_RESULT = re.compile(rb't="str"[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)</c>')
HIDDEN_ROW = re.compile(rb'<row [^>]*hidden="(?:1|true)"')
PREFIX = re.compile(rb"<(\w+:)worksheet\b")


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._sheets, self._styles = self._find_sheets(), self._find_styles()

    def looks(self, sheet: str) -> Looks:
        looks = Looks()
        styled = re.compile(STYLED_CELL % b"|".join(self._styles))
        for block in self._blocks(sheet):
            if _area(DIMENSION.findall(block, 0, 4096)) > limits.SHEET_CELLS:
                self._check_extent(sheet)
            looks.may_merge |= b"mergeCell" in block
            if b"</f" in block:  # A search is fastest when it ends with a rare letter.
                looks.uncalculated += len(UNCALCULATED.findall(block)) - len(EMPTY_RESULT.findall(block))
            if b"hidden=" in block:
                looks.hidden_rows += len(HIDDEN_ROW.findall(block))
            if self._styles:
                found = styled.findall(block)
                looks.cells += [
                    (int(row) - 1, _column(name), self._styles[style]) for name, row, style in found
                ]
        return looks

    def _blocks(self, sheet: str) -> Iterator[bytes]:
        """A sheet's XML in pieces that end with a row, and without the prefix that .NET gives its tags."""
        if self._sheets.get(sheet) not in self._archive.NameToInfo:
            return
        with self._archive.open(self._sheets[sheet]) as stream:
            rest = stream.read(1024)
            prefix = PREFIX.search(rest)
            while block := stream.read(4 * limits.MIB):
                rows, end, rest = _bare(rest[-limits.MIB :] + block, prefix).rpartition(b"</row>")
                yield rows + end
            yield _bare(rest, prefix)

    def _check_extent(self, sheet: str) -> None:
        """Calamine allots the whole rectangle, so one value in a far corner would exhaust memory."""
        area = _area(cell for block in self._blocks(sheet) for cell in FILLED_CELL.findall(block))
        limits.check_count(area, limits.SHEET_CELLS, "cells in a sheet's used range")

    def _part(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(
            self._archive.read(name) if name in self._archive.NameToInfo else "<none/>"
        )

    def _find_sheets(self) -> dict[str | None, str]:
        links = self._part("xl/_rels/workbook.xml.rels").findall("{*}Relationship")
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
        return {
            sheet.get("name"): targets.get(value, "")
            for sheet in self._part("xl/workbook.xml").findall("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }

    def _find_styles(self) -> dict[bytes, Format]:
        part = self._part("xl/styles.xml")
        custom = part.findall("{*}numFmts/{*}numFmt")
        codes = {each.get("numFmtId", ""): each.get("formatCode", "") for each in custom}
        ids = [style.get("numFmtId", "") for style in part.findall("{*}cellXfs/{*}xf")]
        return {b"%d" % index: shown for index, shown in number_formats.by_style(ids, codes).items()}


def _bare(xml: bytes, prefix: re.Match[bytes] | None) -> bytes:
    return xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</") if prefix else xml


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _area(references: Iterable[tuple[bytes, bytes]]) -> int:
    """The cells from A1 to the furthest column and row."""
    height = width = 0
    for letters, row in references:
        height, width = max(height, int(row)), max(width, _column(letters) + 1)
    return height * width
