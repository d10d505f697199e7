"""Ordering documents by how well they match a query, in words and in meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from agents.retrieval.words import Scores, WordIndex, keywords, label_scores, split
from llm.embeddings import Embed, NoEmbeddings

Method = Literal["words", "words_and_meaning"]

# What one ranking may embed.
GIST_CHARACTERS = 1000
POOL_CHARACTERS = 100_000
VOCABULARY_WORDS = 5000
QUERY_WORDS = 32

NEIGHBOURS = 5  # Words that stand in for each word of the query.


@dataclass(frozen=True)
class Document:
    heading: str  # A name, titles or headers. A word here counts for more.
    body: str = ""
    gist: str | None = None  # What is embedded, if not the start of the heading and body.
    labels: Sequence[str] = ()  # Names, such as headers, that count again when the query has all their words.

    def meaning(self) -> str:
        text = f"{self.heading}\n{self.body[:GIST_CHARACTERS]}" if self.gist is None else self.gist
        return text.strip()[:GIST_CHARACTERS]


@dataclass(frozen=True)
class Ranking:
    order: list[int]  # Every document's position, the best first. Ties keep their order.
    method: Method


def rank(query: str, documents: Sequence[Document], embed: Embed | None) -> Ranking:
    words = keywords(query)
    index = WordIndex(f"{document.heading}\n{document.body}" for document in documents)
    headings = WordIndex(document.heading for document in documents)
    named = label_scores(words, [document.labels for document in documents])
    by_words = _scaled(index.scores(words) + (headings.scores(words) + named) / 2)
    if embed is None or not documents:
        return Ranking(_order(by_words), "words")
    gists = [document.meaning() for document in documents]
    try:
        pool = list(dict.fromkeys(gists))
        if sum(map(len, pool)) > POOL_CHARACTERS:
            related = index.scores(_related(words, index, embed))
            turns = zip(_order(by_words), _order(related), strict=True)
            pool = _within(gists[position] for pair in turns for position in pair)
        cosines = likeness(query, pool, embed)
    except NoEmbeddings:
        return Ranking(_order(by_words), "words")
    by_gist = dict(zip(pool, _scaled(cosines - cosines.min()), strict=True))
    # Scores are added, not ranks, so that the one document with a rare word stays ahead.
    return Ranking(_order(by_words + [by_gist.get(gist, 0) for gist in gists]), "words_and_meaning")


def likeness(query: str, texts: Sequence[str], embed: Embed) -> Scores:
    """The cosine between the query and the start of each text."""
    vectors = embed([query, *(text.strip()[:GIST_CHARACTERS] for text in texts)])
    return np.asarray(vectors[1:] @ vectors[0], np.float64)


def spelled_out(name: str) -> str:
    """A name as words, which is how an embedding model knows them."""
    return " ".join(split(name))


def _related(words: list[str], index: WordIndex, embed: Embed) -> list[str]:
    """The documents' own words for the query's. A word is far cheaper to embed than a document."""
    asked = [word.casefold() for word in words if word.isalpha()][:QUERY_WORDS]
    known = index.vocabulary(VOCABULARY_WORDS)
    vectors = embed([*asked, *known])
    cosines = vectors[: len(asked)] @ vectors[len(asked) :].T
    return [known[position] for row in cosines for position in np.argsort(-row)[:NEIGHBOURS]]


def _within(gists: Iterable[str]) -> list[str]:
    pool, room = [], POOL_CHARACTERS
    for gist in dict.fromkeys(gists):
        room -= len(gist)
        if room < 0:
            break
        pool.append(gist)
    return pool


def _scaled(scores: Scores) -> Scores:
    return scores / (scores.max(initial=0) or 1)


def _order(scores: Scores) -> list[int]:
    return [int(position) for position in np.argsort(-scores, kind="stable")]
