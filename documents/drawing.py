"""A file's pages as pictures."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import pypdfium2
from PIL.Image import Image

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
