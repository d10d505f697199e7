"""Searching documents that are too long to show, by passage."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from agents.retrieval.blocks import block, shortened
from agents.retrieval.files import read_texts
from agents.retrieval.ranking import Document, rank
from agents.retrieval.source import Source
from documents.models import Page
from llm.embeddings import Embed

CHARACTERS = 1000
OVERLAP = 150  # So that a sentence across a cut is whole on one side.
MOST = 40  # Past these, passages cost more than they tell.


@dataclass(frozen=True, order=True)
class Passage:
    name: str
    page: int
    start: int
    end: int


def cut(name: str, page: Page) -> Iterator[Passage]:
    text, start = page.text, 0
    while start + CHARACTERS < len(text):
        end = _boundary(text, start + CHARACTERS * 2 // 3, start + CHARACTERS)
        yield Passage(name, page.number, start, end)
        start = _boundary(text, end - 2 * OVERLAP, end - OVERLAP // 2)
    if text[start:].strip():
        yield Passage(name, page.number, start, len(text))


def _boundary(text: str, earliest: int, latest: int) -> int:
    for mark in ("\n\n", ". ", "\n", " "):
        if (found := text.rfind(mark, earliest, latest)) >= 0:
            return found + len(mark)
    return latest


class Excerpts:
    """The passages of some long documents that are nearest to a question."""

    def __init__(self, question: str, sources: Sequence[Source], embed: Embed | None) -> None:
        self._sources = sources
        self._texts = read_texts(sources)
        passages = [each for name, pages in self._texts.items() for page in pages for each in cut(name, page)]
        ranking = rank(question, [Document("", self._text(passage)) for passage in passages], embed)
        self._best = [passages[position] for position in ranking.order[:MOST]]

    def best(self, count: int) -> list[tuple[Passage, str]]:
        return [(passage, self._text(passage).strip()) for passage in self._best[:count]]

    def blocks(self, descriptions: Mapping[str, str], tokens: int) -> str:
        """Each document's description, followed by its passages in the order of its pages."""

        def write(count: int) -> str:
            chosen = sorted(self._best[:count])
            return "".join(
                block(source.name, "\n".join([descriptions[source.name], *self._lines(source, chosen)]))
                for source in self._sources
            )

        return shortened(write, len(self._best), tokens)

    def _lines(self, source: Source, chosen: list[Passage]) -> Iterator[str]:
        own = _joined([passage for passage in chosen if passage.name == source.name])
        if own:
            pages = self._texts[source.name]
            complete = sum(len(page.text) for page in pages) >= source.description.characters
            scope = "" if complete else f" The search stopped in page {len(pages)}."
            yield (
                f"Only the passages nearest to the question follow.{scope} "
                f"Read a whole page with load_text({source.name!r}, page={own[0].page})."
            )
        for passage in own:
            yield f"[page {passage.page}]\n{self._text(passage).strip()}"

    def _text(self, passage: Passage) -> str:
        return self._texts[passage.name][passage.page - 1].text[passage.start : passage.end]


def _joined(passages: list[Passage]) -> list[Passage]:
    joined: list[Passage] = []
    for passage in passages:
        if joined and joined[-1].page == passage.page and passage.start <= joined[-1].end:
            joined[-1] = Passage(passage.name, passage.page, joined[-1].start, passage.end)
        else:
            joined.append(passage)
    return joined
