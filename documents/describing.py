"""A reading's description, of bounded size whatever the file holds."""

import hashlib
from collections import Counter

from documents import limits
from documents.content import Content
from documents.excerpts import clip, first
from documents.models import Description, Page, Table
from documents.tables.found import Found
from documents.tables.profile import profile

OPENING = 600


def describe(content: Content, tables: list[Found], size: int) -> Description:
    pages = content.pages
    return Description(
        format=content.format,
        size=size,
        warnings=first([*_unreadable(pages), *content.warnings], 20, 500),
        table_count=len(tables),
        tables=_profiles(tables),
        shape=None if pages else _shape(tables),
        pages=len(pages),
        characters=sum(len(page.text) for page in pages),
        ocr_pages=sum(page.method == "ocr" for page in pages),
        unreadable_pages=sum(page.method == "unreadable" for page in pages),
        flowing=content.flowing,
        outline=first(content.outline, 40, 100),
        opening=clip(next((page.text.strip() for page in pages if page.text.strip()), ""), OPENING),
        members=[member.name for member in content.members],
    )


def selectors(tables: list[Found]) -> list[str | int]:
    """A table's name where that is enough, else its position."""
    names = Counter(table.name for table in tables)
    return [
        table.name if table.name and len(table.name) <= 200 and names[table.name] == 1 else index
        for index, table in enumerate(tables)
    ]


def _profiles(tables: list[Found]) -> list[Table]:
    described = tables[: limits.DESCRIBED_TABLES]
    # Narrow tables are described in full; the widest share what is left.
    detailed = 100
    while sum(min(len(table.names), detailed) for table in described) > limits.DESCRIBED_COLUMNS:
        detailed -= 1
    return [profile(*pair, detailed) for pair in zip(described, selectors(tables), strict=False)]


def _shape(tables: list[Found]) -> str | None:
    layout = [
        (selector, [(field.name, str(field.type), field.metadata) for field in table.data.schema])
        for selector, table in zip(selectors(tables), tables, strict=True)
    ]
    return hashlib.sha256(repr(layout).encode()).hexdigest()[:16] if tables else None


def _unreadable(pages: list[Page]) -> list[str]:
    by_reason: dict[str | None, list[str]] = {}
    for page in pages:
        if page.method == "unreadable":
            by_reason.setdefault(page.reason, []).append(str(page.number))
    return [
        f"Unread {'page' if len(numbers) == 1 else 'pages'} {', '.join(first(numbers, 20, 9))}: {reason}"
        for reason, numbers in by_reason.items()
    ]
