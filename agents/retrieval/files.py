"""Ranking files by their names, titles, headers, values and text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from agents.retrieval.ranking import Document, Ranking, rank, spelled_out
from agents.retrieval.source import Source
from documents.models import Page, Table
from llm.embeddings import Embed

# What one question may read from bundles. The characters are shared among the files.
TEXT_CHARACTERS = 20_000_000
VALUE_CHARACTERS = 2_000_000
VALUE_FILES = 500

TABLE_GIST_CHARACTERS = 400


def read_texts(sources: Sequence[Source]) -> dict[str, list[Page]]:
    """The pages to search, by file name. What short texts leave of their share goes to the long ones."""
    texts = {}
    room = TEXT_CHARACTERS
    by_size = sorted(sources, key=lambda source: source.description.characters)
    for position, source in enumerate(by_size):
        texts[source.name] = source.pages(room // (len(by_size) - position))
        room = max(room - sum(len(page.text) for page in texts[source.name]), 0)
    return texts


def rank_files(
    question: str, sources: Sequence[Source], texts: Mapping[str, list[Page]], embed: Embed | None
) -> Ranking:
    documents = [_document(source, texts[source.name]) for source in sources]
    tabular = [position for position, source in enumerate(sources) if source.description.tables]
    if len(tabular) > VALUE_FILES:
        order = rank(question, [documents[position] for position in tabular], None).order
        tabular = [tabular[position] for position in order[:VALUE_FILES]]
    for position in tabular:
        values = sources[position].values(VALUE_CHARACTERS // len(tabular))
        documents[position] = replace(documents[position], body=f"{documents[position].body}\n{values}")
    return rank(question, documents, embed)


def table_document(table: Table) -> Document:
    selector = table.selector if isinstance(table.selector, str) else ""
    headers = [*(column.name for column in table.columns), *table.other_columns]
    values = [value for column in table.columns for value in column.samples]
    values += [cell for row in table.preview for cell in row]
    heading = dict.fromkeys(filter(None, [selector, table.title, *headers]))
    return Document(", ".join(heading), "\n".join([*dict.fromkeys(values), *table.notes, *table.totals]))


def _document(source: Source, pages: list[Page]) -> Document:
    description = source.description
    name = spelled_out(source.name.removesuffix(PurePosixPath(source.name).suffix))
    tables = [table_document(table) for table in description.tables]
    heading = ". ".join(dict.fromkeys([name, *description.outline, *(table.heading for table in tables)]))
    text = [page.text for page in pages] or [description.opening]
    body = "\n".join([source.name, *description.members, *(table.body for table in tables), *text])
    if description.opening:
        return Document(heading, body, f"{name}. {description.opening} {heading.removeprefix(name)}")
    texts = (column for table in description.tables for column in table.columns if column.type == "text")
    samples = ", ".join(value for column in texts for value in column.samples[:5])
    return Document(heading, body, f"{heading.replace('_', ' ')}. {samples}"[:TABLE_GIST_CHARACTERS])
