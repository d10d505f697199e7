"""Scans, photographs and screenshots."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from documents import limits
from documents.content import Content, Unreadable
from documents.readers.pdf import PAGES
from documents.readers.printed import ocr
from documents.readers.printed.book import Book, Sheet

PIXELS = 150_000_000  # In one page. A3 at 600 dpi has 70 million.
TOO_LARGE = f"The image is over the limit of {PIXELS // 10**6} megapixels. Scale it down."
FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "AVIF"]


def read(path: Path) -> Content:
    book, scanner = Book("image"), ocr.Scanner()
    with (
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
        open_image(path) as image,
    ):
        frames = getattr(image, "n_frames", 1)
        # Only a TIFF's frames are pages: others are an animation, or a camera's previews.
        pages = frames if image.format == "TIFF" else 1
        limits.check_count(pages, PAGES, "pages")
        for index in range(pages):
            image.seek(index)
            if image.width * image.height > PIXELS:
                raise Unreadable(TOO_LARGE)
            image.load()
            book.add(scanner.read(Sheet(*image.size), "It is a picture", partial(as_seen, image)))
        content = book.content()
        if frames > pages and image.format != "MPO":
            content.warnings.append(f"It is an animation; only the first of its {frames} frames counts.")
    return content


def open_image(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=FORMATS)
    except Image.DecompressionBombError as error:
        raise Unreadable(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise Unreadable("The file is corrupt or not an image. Save it again as PNG or JPEG.") from error


def as_seen(image: Image.Image) -> Image.Image:
    """Turned as the camera says, with eight bits a channel and on white."""
    picture = ImageOps.exif_transpose(image)
    if picture.mode.startswith(("I", "F")):  # Pillow would clip deep greys to white.
        levels = np.asarray(picture, np.float32)
        return Image.fromarray((levels * (255 / max(levels.max(), 1))).astype(np.uint8))
    if picture.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture
