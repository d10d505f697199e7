"""Excel and OpenDocument workbooks, through calamine."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import python_calamine as calamine

from documents import limits
from documents.content import Content, Grid, Unreadable
from documents.excerpts import first
from documents.readers import ZIP, delimited, ods, values, xls, xlsx
from documents.readers.looks import Looks
from documents.readers.paging import paginate

ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # The stream in which Excel keeps a locked xlsx.
UNFORMATTED = (
    "Number formats are not read from this workbook: 12.5% loads as 0.125, and amounts lose their "
    "currency. Saved as xlsx, it keeps them."
)


def read(path: Path) -> Content:
    with path.open("rb") as file:
        archive = _archive(file)
        book = _open(path)
        limits.check_count(len(book.sheet_names), limits.TABLES, "sheets")
        worksheets = [
            about for about in book.sheets_metadata if about.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        looks_of = _survey(archive) if archive else _survey_xls(path, [about.name for about in worksheets])
        sheets = [
            (about.name, _sheet(book, about, looks_of(about.name) if looks_of else Looks(may_merge=True)))
            for about in worksheets
        ]
    suffix = path.suffix.lower()[1:]
    content = gather(suffix if suffix in ("xls", "xlsm", "xlsb", "ods") else "xlsx", sheets)
    if not looks_of:
        content.warnings.append(UNFORMATTED)
    return content


def gather(kind: str, sheets: list[tuple[str, Grid | None]]) -> Content:
    """A workbook's content, from the name and the grid of each sheet. An empty one has no grid."""
    grids = [replace(grid, name=name) for name, grid in sheets if grid]
    if not grids:
        raise Unreadable("All its sheets are empty. Check that it is the right file.")
    content = Content(kind, tables=[*grids])
    # A sheet of remarks beside the data is text to be read, not one more table to choose from.
    if 0 < len(remarks := list(filter(_is_prose, grids))) < len(grids):
        content.tables = [grid for grid in grids if not _is_prose(grid)]
        texts = ("\n".join([f"Sheet {grid.name}:", *grid.columns[0].to_pylist()]) for grid in remarks)
        content.pages, content.flowing = paginate("\n\n".join(texts)), True
    if empty := [repr(name) for name, grid in sheets if not grid]:
        content.warnings.append(f"Empty sheets: {', '.join(first(empty, 10, 40))}.")
    return content


def _archive(file: IO[bytes]) -> zipfile.ZipFile | None:
    if file.read(len(ZIP)) != ZIP:
        return None
    archive = zipfile.ZipFile(file)
    unpacked = sum(info.file_size for info in archive.infolist())
    limits.check_size(unpacked, limits.WORKBOOK_BYTES, "an unpacked workbook")
    return archive


def _survey(archive: zipfile.ZipFile) -> Callable[[str], Looks] | None:
    """What gives the looks of a sheet by its name. None for xlsb, whose styles are not read."""
    if "content.xml" in archive.NameToInfo:
        with archive.open("content.xml") as content:
            return ods.looks(content).__getitem__
    return None if "xl/workbook.bin" in archive.NameToInfo else xlsx.Package(archive).looks


def _survey_xls(path: Path, names: list[str]) -> Callable[[str], Looks] | None:
    """Sheets are matched by position, since the two parsers may decode an old file's names differently."""
    try:
        return dict(zip(names, xls.looks(path), strict=True)).__getitem__
    except Exception:  # xlrd fails in many ways on files whose values calamine still reads.
        return None


def _open(path: Path) -> calamine.CalamineWorkbook:
    try:
        # From a stream, calamine goes by the content rather than by the suffix.
        with path.open("rb") as file:
            return calamine.CalamineWorkbook.from_filelike(file)
    except calamine.CalamineError as error:
        if isinstance(error, calamine.PasswordError) or ENCRYPTED in path.read_bytes():
            raise Unreadable("It is encrypted. Save a copy without the password.") from error
        raise


def _is_prose(grid: Grid) -> bool:
    if len(grid.columns) > 1 or len(grid.columns[0]) > 200:
        return False
    lines = [line for line in grid.columns[0].to_pylist() if line]
    sentences = [line.count(" ") >= 2 for line in lines]
    named = re.fullmatch(r"(?i)read ?_?me|notes?|info|about|cover|instructions|hinweise", grid.name or "")
    return any(sentences) and (bool(named) or all(sentences))


def _sheet(book: calamine.CalamineWorkbook, about: calamine.SheetMetadata, looks: Looks) -> Grid | None:
    sheet = book.get_sheet_by_name(about.name, load_merged_cells=looks.may_merge)
    if sheet.start is None:
        return None
    limits.check_count(sheet.height * sheet.width, limits.SHEET_CELLS, "cells in a sheet")
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    top, left = sheet.start
    looks.apply(rows, top, left)
    spans = sheet.merged_cell_ranges if looks.may_merge else looks.merged
    merged = [((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in spans]
    merged = [span for span in merged if 0 <= span[0][0] < sheet.height and 0 <= span[0][1] < sheet.width]
    grid = delimited.split_lines(values.grid(rows, merged))
    grid.oddities += looks.oddities()
    if about.visible != calamine.SheetVisibleEnum.Visible:
        grid.oddities.append("The sheet is hidden.")
    return grid
