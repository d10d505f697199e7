"""The registry. A reader is a module with `read(path: Path) -> Content`, which may raise `Unreadable`."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from documents.content import Content
from documents.readers import prose

READERS: dict[str, str] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".txt", ".text", ".log", ".rst", ".md", ".markdown"], "text"),
    **prose.READERS,
}


def reader(module: str) -> Callable[[Path], Content]:
    read: Callable[[Path], Content] = import_module(f"{__name__}.{module}").read
    return read
