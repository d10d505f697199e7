"""Writing files for the table tests, and looking at what comes back."""

from pathlib import Path

import openpyxl

from documents import load_table
from documents.bundle import Bundle
from documents.reading import read_to


def write(name, content, encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


def workbook(name, sheets, prepare=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if prepare:
        prepare(book)
    book.save(name)
    return name


def plain(frame):
    """A frame as a header and rows of Python values, with None for what is missing."""
    return [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def loaded(text, *arguments, name="t.csv", **options):
    return plain(load_table(write(name, text), *arguments, **options))


def cache(name):
    """Read the file as an upload does, and put its bundle where a script finds it."""
    out = Path(".readings", name)
    out.parent.mkdir(parents=True, exist_ok=True)
    read_to(name, str(out))
    return out


def described(name):
    read_to(name, "described.bundle")
    with Bundle("described.bundle") as bundle:
        return bundle.description


def rendered(name):
    return described(name).render(name)
