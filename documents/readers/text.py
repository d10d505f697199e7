"""Plain text and Markdown."""

from pathlib import Path

import chardet

from documents.content import Content, Unreadable
from documents.models import Page

PAGE_CHARACTERS = 50_000


def read(path: Path) -> Content:
    return Content("text", pages=paginate(decode(path.read_bytes())), flowing=True)


def decode(data: bytes) -> str:
    encoding = chardet.detect(data)["encoding"]
    if encoding is None:
        raise Unreadable("It holds binary data, not text. Check that its suffix is the right one.")
    return data.decode(encoding)


def paginate(text: str) -> list[Page]:
    """Cut a text that has no pages of its own into pieces, at line ends where there are any."""
    pages: list[Page] = []
    start = 0
    while start < len(text):
        end = start + PAGE_CHARACTERS
        if end < len(text):
            end = text.rfind("\n", start, end) + 1 or end
        pages.append(Page(number=len(pages) + 1, text=text[start:end]))
        start = end
    return pages
