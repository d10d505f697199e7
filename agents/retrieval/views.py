"""What is said of one file: all that it holds, or as much of its description as there is room for."""

import json
from collections.abc import Sequence

from agents.retrieval.blocks import LETTER_TOKENS, block, cost, shortened
from agents.retrieval.files import table_document
from agents.retrieval.ranking import rank
from agents.retrieval.source import Source
from documents.models import Page, Table


def whole(source: Source, dictionaries: Sequence[int], tokens: int) -> str | None:
    """The description, a document's whole text and every row of a dictionary, if their block fits."""
    description = source.description
    if description.characters * LETTER_TOKENS > tokens:
        return None
    pages = source.pages(description.characters)
    if not pages or len(pages) < description.pages:
        rows = [line for index in dictionaries for line in _rows(source, index)]
        choices = ["\n".join([description.render(source.name), *rows])]
    else:
        text = "".join(page.text if description.flowing else _marked(page) for page in pages)
        bare = description.model_copy(update={"opening": "", "outline": []})
        heads = (bare, bare.model_copy(update={"tables": []}))
        choices = [f"{head.render(source.name)}\nThe whole text:\n{text}" for head in heads]
    return next((text for text in choices if cost(block(source.name, text)) <= tokens), None)


def abridged(source: Source, question: str, tokens: int) -> str | None:
    """The tables nearest to the question in full and the rest by their columns' names, else a first part."""
    tables = source.description.tables
    order = rank(question, [table_document(table) for table in tables], None).order
    names_only = [_names_only(tables[position]) for position in order]

    def render(full: int, named: int) -> str:
        kept = [*(tables[position] for position in order[:full]), *names_only[full:named]]
        return source.description.model_copy(update={"tables": kept}).render(source.name)

    room = tokens - cost(block(source.name, ""))
    text = shortened(lambda count: render(count, len(tables)), len(tables), room)
    if not text:
        plain, note = render(0, len(tables)), "…\nCut short for lack of room: have the script print the rest."
        text = shortened(lambda count: plain[: count * 20] + note, len(plain) // 20, room)
    return text if text and cost(block(source.name, text)) <= tokens else None


def _marked(page: Page) -> str:
    unread = f" could not be read: {page.reason}" if page.method == "unreadable" else ""
    return f"[page {page.number}{unread}]\n{page.text}\n"


def _names_only(table: Table) -> Table:
    names = [*(column.name for column in table.columns), *table.other_columns]
    return table.model_copy(update={"columns": [], "other_columns": names, "preview": [], "notes": []})


def _rows(source: Source, index: int) -> list[str]:
    table = source.description.tables[index]
    if len(table.preview) == table.rows:
        return []
    rows = [json.dumps(row, ensure_ascii=False, default=str) for row in source.rows(index)]
    which = f" of table {table.selector!r}" if source.description.table_count > 1 else ""
    return [f"Every row{which}, in full:", *rows] if rows else []
