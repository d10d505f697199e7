"""Telling which files explain the others. A question seldom shares a word with the sentence it hangs on."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from agents.retrieval.ranking import spelled_out
from agents.retrieval.source import Source
from documents.models import Page, Table

FEW = 5
DICTIONARY_ROWS = 2000
SCANNED_CHARACTERS = 50_000

DICTIONARY_WORDS = (
    r"dictionary|dictionaries|code ?book|glossary|read ?me|definitions|legend|documentation|"
    r"(field|column|variable|data) descriptions?"
)
DICTIONARY = re.compile(rf"\b({DICTIONARY_WORDS})\b", re.IGNORECASE)
MANUAL = re.compile(
    rf"\b({DICTIONARY_WORDS}|manual|handbook|guide|guidelines|instructions|methodology|schema|metadata|rules)\b",
    re.IGNORECASE,
)
TERM_HEADER = re.compile(r"(field|column|variable|attribute|term)s?( name)?", re.IGNORECASE)
MEANING_HEADER = re.compile(r"descri|definition|meaning|explanation|label", re.IGNORECASE)
TOKEN = re.compile(r"\w+(?:[.-]\w+)*")
IDENTIFIER = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]")


class Manuals:
    def __init__(self, sources: Sequence[Source]) -> None:
        tabular = [source for source in sources if source.description.tables and not source.description.pages]
        self._columns = {name for source in tabular for name in _headers(source.description.tables)}
        self._identifiers = set(filter(IDENTIFIER.search, self._columns))
        self._names = {PurePosixPath(source.name).name for source in tabular}

    def dictionaries(self, source: Source) -> list[int]:
        """The file's tables that define columns or terms. A document has such tables in its text."""
        tables = [] if source.description.pages else source.description.tables
        name = PurePosixPath(source.name).name if len(tables) == 1 else ""
        return [index for index, table in enumerate(tables) if self._defines(table, name)]

    def find(
        self, sources: Sequence[Source], texts: Mapping[str, list[Page]]
    ) -> tuple[list[Source], list[Source]]:
        """Files that are manuals, and the few other documents that may be. Both keep their order."""
        sure, mentions = [], {}
        for source in sources:
            text = "\n".join(page.text for page in texts[source.name])[:SCANNED_CHARACTERS]
            tokens = set(TOKEN.findall(text)) if self._columns else set()
            cites = len(tokens & self._identifiers) > 1 or tokens & self._names
            if cites or (text and _called_manual(source)) or self.dictionaries(source):
                sure.append(source)
            elif tokens:
                mentions[source.name] = len(tokens & self._columns)
        # Every invoice of a pile mentions "Total". A manual stands out from the documents around it.
        usual = sorted(mentions.values(), reverse=True)[FEW] if len(mentions) > FEW else -1
        return sure[:FEW], [source for source in sources if mentions.get(source.name, -1) > usual]

    def _defines(self, table: Table, name: str) -> bool:
        texts = [column for column in table.columns if column.type == "text"]
        if not texts or not 0 < table.rows <= DICTIONARY_ROWS:
            return False
        if DICTIONARY.search(spelled_out(f"{name} {table.selector} {table.title or ''}")):
            return True
        headers = [spelled_out(column.name) for column in texts]
        explains = any(map(MEANING_HEADER.search, headers))
        if explains and any(map(TERM_HEADER.fullmatch, headers)):
            return True
        # A table of figures whose rows are another table's columns is a summary of it.
        if len(texts) < 2 or not (explains or len(texts) == table.column_count):
            return False
        terms = (set(column.samples) for column in texts if (column.distinct or 0) * 2 > table.rows)
        return any(len(values & self._columns) > max(len(values) / 2, 1) for values in terms)


def _called_manual(source: Source) -> bool:
    title = source.description.opening.partition("\n")[0][:100]
    return bool(MANUAL.search(spelled_out(f"{PurePosixPath(source.name).name} {title}")))


def _headers(tables: list[Table]) -> list[str]:
    return [
        name for table in tables for name in (*(each.name for each in table.columns), *table.other_columns)
    ]
