"""The registry. A reader is a module with `read(path: Path) -> Content`, which may raise `Unreadable`."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from documents.content import Content
from documents.readers import prose

READERS: dict[str, str] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".txt", ".text", ".log", ".rst", ".md", ".markdown"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson", ".geojson"], "json_files"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".sqlite", ".sqlite3", ".db3"], "sqlite"),
    ".xml": "xml_files",
    **prose.READERS,
}
SIGNATURES = {b"SQLite format 3\0": "sqlite", b"PAR1": "parquet"}
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def module_for(path: Path) -> str | None:
    """By suffix, but for the ways in which tables are commonly misnamed."""
    module = READERS.get(path.suffix.lower())
    with path.open("rb") as file:
        start = file.read(4096)
    if module is None:
        return next((name for signature, name in SIGNATURES.items() if start.startswith(signature)), None)
    if module == "delimited" and start.startswith(WORKBOOKS):
        return "workbook"
    # Web applications export HTML and tab-separated text as .xls.
    if path.suffix.lower() == ".xls" and not start.startswith(WORKBOOKS):
        if re.search(rb"(?i)<html|<table", start) and b"<Workbook" not in start:
            return READERS.get(".html", module)
        if b"\t" in start and b"<?xml" not in start:
            return "delimited"
    return module


def reader(module: str) -> Callable[[Path], Content]:
    read: Callable[[Path], Content] = import_module(f"{__name__}.{module}").read
    return read
