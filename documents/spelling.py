"""A file's tables written out whole, as text."""

from collections.abc import Iterator
from pathlib import Path

from documents import load_text, reading
from documents.content import Grid


def spelled(name: str) -> Iterator[str]:
    """A table's titles, notes and totals count too, so it is given as the reader first saw it."""
    content = reading.read(Path(name))
    if content.format in ("json", "jsonl", "xml") and not content.pages:
        yield load_text(name)
        return
    for table in content.tables:
        yield f"[{table.name}]\n" if table.name else "\n"
        yield "\n" if isinstance(table, Grid) else " | ".join(table.table.column_names) + "\n"
        columns = table.columns if isinstance(table, Grid) else table.table.columns
        for row in zip(*(cells.to_pylist() for cells in columns), strict=False):
            cells = ("" if cell is None else " ".join(str(cell).split()) for cell in row)
            yield " | ".join(cells).rstrip(" |") + "\n"
    yield from (page.text for page in content.pages)
