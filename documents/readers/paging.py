"""Pages for a text that has none of its own."""

from documents.models import Page

PAGE_CHARACTERS = 50_000


def paginate(text: str) -> list[Page]:
    """Cut at line ends where there are any."""
    pages: list[Page] = []
    start = 0
    while start < len(text):
        end = start + PAGE_CHARACTERS
        if end < len(text):
            end = text.rfind("\n", start, end) + 1 or end
        pages.append(Page(number=len(pages) + 1, text=text[start:end]))
        start = end
    return pages
