"""Readers: bytes to text, tables and word boxes. Importing this package does not import pandas."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from documents.loading import load_table, load_text

__all__ = ["load_table", "load_text"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"documents has no {name!r}; it offers load_table and load_text.")
    from documents import loading

    return getattr(loading, name)
