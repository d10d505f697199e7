"""Ranking files by their names, titles, headers, values and text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from agents.retrieval.ranking import Document, Method, rank, spelled_out
from agents.retrieval.source import Source
from documents.models import Page, Table
from llm.embeddings import Embed

# What one question may read from bundles. The characters are shared among the files.
TEXT_CHARACTERS = 20_000_000
VALUE_CHARACTERS = 2_000_000
VALUE_FILES = 500

TABLE_GIST_CHARACTERS = 400
DELEGATES = 3


def read_texts(sources: Sequence[Source]) -> dict[str, list[Page]]:
    """The pages to search, by file name. What short texts leave of their share goes to the long ones."""
    texts = {}
    room = TEXT_CHARACTERS
    by_size = sorted(sources, key=lambda source: source.description.characters)
    for position, source in enumerate(by_size):
        texts[source.name] = source.pages(room // (len(by_size) - position))
        room -= sum(len(page.text) for page in texts[source.name])
    return texts


def rank_files(
    question: str, groups: Sequence[Sequence[Source]], texts: Mapping[str, list[Page]], embed: Embed | None
) -> tuple[list[Source], Method]:
    """A group competes through its best few members: a hundred would make their words look worthless."""
    documents = {each.name: _document(each, texts[each.name]) for members in groups for each in members}

    def ranked(sources: Sequence[Source], embed: Embed | None = None) -> tuple[list[Source], Method]:
        ranking = rank(question, [documents[source.name] for source in sources], embed)
        return [sources[position] for position in ranking.order], ranking.method

    tabular = [source for members in groups for source in members if source.description.tables]
    if len(tabular) > VALUE_FILES:
        tabular = ranked(tabular)[0][:VALUE_FILES]
    for source in tabular:
        document, values = documents[source.name], source.values(VALUE_CHARACTERS // len(tabular))
        documents[source.name] = replace(document, body=f"{document.body}\n{values}")
    groups = [ranked(members)[0] if len(members) > DELEGATES else members for members in groups]
    best, method = ranked([source for members in groups for source in members[:DELEGATES]], embed)
    return best + [source for members in groups for source in members[DELEGATES:]], method


def table_document(table: Table) -> Document:
    selector = table.selector if isinstance(table.selector, str) else ""
    headers = [*(column.name for column in table.columns), *table.other_columns]
    values = [value for column in table.columns for value in column.samples]
    values += [cell for row in table.preview for cell in row]
    heading = dict.fromkeys(filter(None, [selector, table.title, *headers]))
    body = "\n".join([*dict.fromkeys(values), *table.notes, *table.totals])
    return Document(", ".join(heading), body, labels=list(heading))


def _document(source: Source, pages: list[Page]) -> Document:
    description = source.description
    name = spelled_out(source.name.removesuffix(PurePosixPath(source.name).suffix))
    tables = [table_document(table) for table in description.tables]
    heading = ". ".join(dict.fromkeys([name, *description.outline, *(table.heading for table in tables)]))
    text = [page.text for page in pages] or [description.opening]
    body = "\n".join([source.name, *description.members, *(table.body for table in tables), *text])
    labels = [name, *(label for table in tables for label in table.labels)]
    if description.opening:
        return Document(heading, body, f"{name}. {description.opening} {heading.removeprefix(name)}", labels)
    texts = (column for table in description.tables for column in table.columns if column.type == "text")
    samples = ", ".join(value for column in texts for value in column.samples[:5])
    return Document(heading, body, f"{heading.replace('_', ' ')}. {samples}"[:TABLE_GIST_CHARACTERS], labels)
