"""The registry. A reader is a module with `read(path: Path) -> Content`, which may raise `Unreadable`."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from documents.content import Content

READERS: dict[str, str] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".txt", ".text", ".log", ".rst", ".md", ".markdown"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson", ".geojson"], "json_files"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".sqlite", ".sqlite3", ".db3"], "sqlite"),
    ".xml": "xml_files",
    ".pdf": "pdf",
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".avif"], "image"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".docx", ".docm", ".dotx"], "docx"),
    **dict.fromkeys([".pptx", ".pptm", ".ppsx"], "pptx"),
    ".eml": "mail",
    ".msg": "outlook",
    ".zip": "archive",
}
SQLITE = b"SQLite format 3\0"
SIGNATURES = {SQLITE: "sqlite", b"PAR1": "parquet", b"%PDF-": "pdf"}
XML_WORKBOOK = re.compile(rb"<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet")
UTF_16 = (b"\xff\xfe", b"\xfe\xff")
ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # What new and old Office files start with.


def module_for(path: Path) -> str | None:
    """By suffix, but for the ways in which tables are commonly misnamed."""
    module = READERS.get(path.suffix.lower())
    with path.open("rb") as file:
        start = file.read(4096)
    if module is None:
        return next((name for signature, name in SIGNATURES.items() if start.startswith(signature)), None)
    if module == "delimited" and start.startswith((ZIP, COMPOUND_FILE)):
        return "workbook"
    markup = start.replace(b"\0", b"")  # Enough to find tags in UTF-16 too.
    if module in ("workbook", "xml_files") and XML_WORKBOOK.search(markup):
        return "xml_workbook"
    # Web applications export HTML and separated text under a workbook's suffix.
    if module == "workbook" and not start.startswith((ZIP, COMPOUND_FILE)):
        if re.search(rb"(?i)<html|<table", markup):
            return READERS[".html"]
        is_text = start.startswith(UTF_16) or not re.search(rb"[\x00-\x08]", start)
        if is_text and re.search(rb"[\t,;|]", start) and b"<?xml" not in markup:
            return "delimited"
    return module


def reader(module: str) -> Callable[[Path], Content]:
    read: Callable[[Path], Content] = import_module(f"{__name__}.{module}").read
    return read
