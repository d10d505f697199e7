"""One of a run's files, and what retrieval reads of it beyond its description."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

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

    def rows(self, index: int) -> list[tuple[object, ...]]:
        table = self.description.tables[index]
        if self.bundle:
            with suppress(ValueError, OSError, IndexError), Bundle(self.bundle) as bundle:
                return list(zip(*_columns(bundle, index, range(table.column_count), table.rows), strict=True))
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
                columns = (each for pair in partial.items() for each in _columns(bundle, *pair, VALUE_ROWS))
                return "\n".join(_distinct(values)[: characters // count] for values in columns)
        return ""


def _columns(bundle: Bundle, index: int, positions: Sequence[int], rows: int) -> Iterator[list[object]]:
    import pyarrow as pa

    if positions and (table := bundle.arrow("data", index)) is not None:
        window = table.select(positions).slice(0, rows)
        window.validate(full=True)
        for column in window.columns:
            # Arrow imports pandas to make a Python value of some times.
            yield (column.cast(pa.string()) if pa.types.is_temporal(column.type) else column).to_pylist()


def _distinct(values: list[object]) -> str:
    return "\n".join(dict.fromkeys(value[:200] for value in values if isinstance(value, str)))
