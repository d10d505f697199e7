"""What calamine does not tell about a workbook: its size before it is unpacked, and how cells are shown."""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from xml.etree import ElementTree

from documents import limits
from documents.excerpts import counted

PERCENT = 0  # In place of the width to which a format pads with zeros.
BUILT_IN = {"9": "0%", "10": "0.00%"}
DIMENSION = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)')
UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
EMPTY_RESULT = re.compile(rb't="str"[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)</c>')
HIDDEN_ROW = re.compile(rb'<row [^>]*hidden="(?:1|true)"')


@dataclass
class Looks:
    """The formats that change what a number says: 0.25 shown as 25%, and 1234 as 01234."""

    may_merge: bool  # Looking for merged cells costs calamine a second pass.
    cells: list[tuple[int, int, int]] = field(default_factory=list)  # Row, column, PERCENT or a width.
    oddities: list[str] = field(default_factory=list)

    def apply(self, rows: list[list[Any]], top: int, left: int) -> None:
        for row, column, width in self.cells:
            if 0 <= row - top < len(rows) and 0 <= column - left < len(rows[0]):
                value = rows[row - top][column - left]
                if type(value) in (int, float) and width == PERCENT:
                    rows[row - top][column - left] = _percent(value)
                elif type(value) in (int, float) and value == int(value):
                    rows[row - top][column - left] = str(int(value)).zfill(width)


def _percent(fraction: float) -> str:
    text = f"{fraction * 100:.15g}"
    # A fourth decimal keeps 12.345% from looking like thousands.
    return f"{text}0%" if re.fullmatch(r"-?\d+\.\d{3}", text) else f"{text}%"


class Package:
    """Any workbook; only an xlsx has looks to give."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            zipped = file.read(2) == b"PK"
        self.encrypted = not zipped and "EncryptedPackage".encode("utf-16-le") in path.read_bytes()
        self._archive = zipfile.ZipFile(path) if zipped else None
        self._sheets: dict[str | None, str] = {}
        self._styles: dict[bytes, int] = {}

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

    def _find_styles(self) -> dict[bytes, int]:
        custom = self._elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {each.get("numFmtId", ""): each.get("formatCode", "") for each in custom}
        styles = {}
        for index, style in enumerate(self._elements("xl/styles.xml", "{*}cellXfs/{*}xf")):
            code = re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", codes.get(style.get("numFmtId", ""), "")).split(
                ";"
            )[0]
            if "%" in code or re.fullmatch("000+", code):
                styles[b"%d" % index] = PERCENT if "%" in code else len(code)
        return styles


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _area(references: Iterable[tuple[bytes, bytes]]) -> int:
    """The cells from A1 to the furthest column and row."""
    height = width = 0
    for letters, row in references:
        height, width = max(height, int(row)), max(width, _column(letters) + 1)
    return height * width
