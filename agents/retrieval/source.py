"""One of a run's files, and what retrieval reads of it beyond its description."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from documents.bundle import BadBundle, Bundle
from documents.models import Description, Page

VALUE_ROWS = 5000


@dataclass(frozen=True)
class Source:
    """A bundle that is missing or damaged gives nothing, and the description then stands alone."""

    name: str
    description: Description
    bundle: Path | None

    def pages(self, characters: int) -> list[Page]:
        """The first pages, ending after `characters`."""
        pages: list[Page] = []
        if self.bundle and self.description.characters:
            with suppress(BadBundle, OSError), Bundle(self.bundle) as bundle:
                while characters >= 0 and (found := bundle.pages(len(pages), 1)):
                    pages.append(page := found[0])
                    page.text, characters = page.text[:characters], characters - len(page.text)
        return pages

    def rows(self, table: int) -> list[list[JsonValue]]:
        if self.bundle:
            with suppress(BadBundle, OSError), Bundle(self.bundle) as bundle:
                return bundle.rows(table, 0, self.description.tables[table].rows)
        return []

    def values(self, characters: int) -> str:
        """Distinct values from the text columns whose samples leave some out."""
        partial = {
            index: [
                position
                for position, column in enumerate(table.columns)
                if column.type == "text" and column.distinct != len(column.samples)
            ]
            for index, table in enumerate(self.description.tables)
            if table.rows > len(table.preview)
        }
        if self.bundle and (count := sum(map(len, partial.values()))):
            with suppress(ValueError, OSError, IndexError), Bundle(self.bundle) as bundle:
                return "\n".join(text[: characters // count] for text in _columns(bundle, partial))
        return ""


def _columns(bundle: Bundle, positions: dict[int, list[int]]) -> Iterator[str]:
    for index, wanted in positions.items():
        if wanted and (table := bundle.arrow("data", index)) is not None:
            window = table.select(wanted).slice(0, VALUE_ROWS)
            window.validate(full=True)
            for column in window.columns:
                yield "\n".join(str(value)[:200] for value in dict.fromkeys(column.to_pylist()) if value)
