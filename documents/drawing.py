"""A file as a person would see it: its pages as pictures, or its tables written out whole."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pypdfium2
from PIL.Image import Image

from documents import load_text, reading
from documents.content import Grid
from documents.readers.image import as_seen, open_image

SIDE = 1568  # Pixels. Providers scale a larger image down.


def save_pages(path: Path, format: str, numbers: Sequence[int]) -> None:
    """As `page-N.jpg`. A page that cannot be drawn is left out."""
    draw = _pdf(path) if format == "pdf" else _image(path)
    for number in numbers:
        with suppress(Exception):
            picture = draw(number - 1).convert("RGB")
            picture.thumbnail((SIDE, SIDE))
            picture.save("draft", "JPEG", quality=85)
            Path("draft").rename(f"page-{number}.jpg")


def _pdf(path: Path) -> Callable[[int], Image]:
    document = pypdfium2.PdfDocument(path.open("rb"))
    document.init_forms()
    return lambda index: document[index].render(scale=SIDE / max(document[index].get_size())).to_pil()


def _image(path: Path) -> Callable[[int], Image]:
    image = open_image(path)

    def draw(index: int) -> Image:
        image.seek(index)
        return as_seen(image)

    return draw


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
