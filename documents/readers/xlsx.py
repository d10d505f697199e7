"""What calamine does not tell about a workbook: its size before it is unpacked, and how cells are shown."""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self
from xml.etree import ElementTree

from documents import limits
from documents.excerpts import counted
from documents.readers import number_formats
from documents.readers.number_formats import Format

BUILT_IN = {"9": "0%", "10": "0.00%"}
DIMENSION = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)')
UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
EMPTY_RESULT = re.compile(rb't="str"[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)</c>')
HIDDEN_ROW = re.compile(rb'<row [^>]*hidden="(?:1|true)"')


@dataclass
class Looks:
    """How a sheet is shown."""

    may_merge: bool  # Looking for merged cells costs calamine a second pass.
    cells: list[tuple[int, int, Format]] = field(default_factory=list)  # By row and column.
    oddities: list[str] = field(default_factory=list)

    def apply(self, rows: list[list[Any]], top: int, left: int) -> None:
        # A column in one currency is plain numbers. In several, the signs keep them from being added up.
        signs = Counter(
            column for column, _ in {(at, f.text) for _, at, f in self.cells if f.kind == "money"}
        )
        for row, column, shown in self.cells:
            if shown.kind == "money" and signs[column] == 1:
                continue
            if 0 <= row - top < len(rows) and 0 <= column - left < len(rows[0]):
                value = rows[row - top][column - left]
                if type(value) in (int, float):
                    rows[row - top][column - left] = shown.show(value)


class Package:
    """Any workbook; only an xlsx has looks to give."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            zipped = file.read(2) == b"PK"
        self.encrypted = not zipped and "EncryptedPackage".encode("utf-16-le") in path.read_bytes()
        self._archive = zipfile.ZipFile(path) if zipped else None
        self._sheets: dict[str | None, str] = {}
        self._styles: dict[bytes, Format] = {}

    def __enter__(self) -> Self:
        if self._archive:
            unpacked = sum(info.file_size for info in self._archive.infolist())
            limits.check_size(unpacked, limits.WORKBOOK_BYTES, "an unpacked workbook")
            self._sheets, self._styles = self._find_sheets(), self._find_styles()
        return self

    def __exit__(self, *_: object) -> None:
        if self._archive:
            self._archive.close()

    def looks(self, sheet: str) -> Looks:
        looks, uncalculated, hidden = Looks(may_merge=not self._archive), 0, 0
        styled = re.compile(rb'<c r="([A-Z]+)(\d+)"(?: t="n")? s="(%s)"[^>/]*>' % b"|".join(self._styles))
        for block in self._blocks(sheet):
            if _area(DIMENSION.findall(block, 0, 4096)) > limits.SHEET_CELLS:
                self._check_extent(sheet)
            looks.may_merge |= b"mergeCell" in block
            if b"</f>" in block:
                uncalculated += len(UNCALCULATED.findall(block)) - len(EMPTY_RESULT.findall(block))
            if b"hidden=" in block:
                hidden += len(HIDDEN_ROW.findall(block))
            if self._styles:
                found = styled.findall(block)
                looks.cells += [
                    (int(row) - 1, _column(name), self._styles[style]) for name, row, style in found
                ]
        if uncalculated:
            looks.oddities.append(
                f"{counted(uncalculated, 'formula')} with no saved result read as null. "
                "Open the workbook in a spreadsheet and save it to calculate them."
            )
        if hidden:
            looks.oddities.append(
                f"{counted(hidden, 'row')} hidden or filtered out in the sheet: included here."
            )
        return looks

    def _blocks(self, sheet: str) -> Iterator[bytes]:
        """A sheet's XML in pieces that end with a row."""
        if not self._archive or self._sheets.get(sheet) not in self._archive.NameToInfo:
            return
        with self._archive.open(self._sheets[sheet]) as stream:
            rest = b""
            while block := stream.read(4 * limits.MIB):
                rows, end, rest = (rest[-limits.MIB :] + block).rpartition(b"</row>")
                yield rows + end
            yield rest

    def _check_extent(self, sheet: str) -> None:
        """Calamine allots the whole rectangle, so one value in a far corner would exhaust memory."""
        area = _area(cell for block in self._blocks(sheet) for cell in FILLED_CELL.findall(block))
        limits.check_count(area, limits.SHEET_CELLS, "cells in a sheet's used range")

    def _elements(self, name: str, path: str) -> list[ElementTree.Element]:
        if not self._archive or name not in self._archive.NameToInfo:
            return []
        return ElementTree.fromstring(self._archive.read(name)).findall(path)

    def _find_sheets(self) -> dict[str | None, str]:
        links = self._elements("xl/_rels/workbook.xml.rels", "{*}Relationship")
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
        return {
            sheet.get("name"): targets.get(value, "")
            for sheet in self._elements("xl/workbook.xml", "{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }

    def _find_styles(self) -> dict[bytes, Format]:
        custom = self._elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {each.get("numFmtId", ""): each.get("formatCode", "") for each in custom}
        styles = {}
        for index, style in enumerate(self._elements("xl/styles.xml", "{*}cellXfs/{*}xf")):
            if shown := number_formats.parse(codes.get(style.get("numFmtId", ""), "")):
                styles[b"%d" % index] = shown
        if len({shown for shown in styles.values() if shown.kind == "money"}) > 1:
            return styles
        return {index: shown for index, shown in styles.items() if shown.kind != "money"}


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _area(references: Iterable[tuple[bytes, bytes]]) -> int:
    """The cells from A1 to the furthest column and row."""
    height = width = 0
    for letters, row in references:
        height, width = max(height, int(row)), max(width, _column(letters) + 1)
    return height * width
