"""Which memories bear on a query. The retriever orders them, but a best one is not yet a good one."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from agents.retrieval.ranking import Document, likeness, rank
from agents.retrieval.words import keywords, split, stems
from llm.embeddings import Embed, NoEmbeddings

# Words of any question about data, which say nothing of its subject.
COMMONPLACE = stems(
    split(
        "total sum average mean count number many much overall highest lowest largest smallest top per "
        "give show list find tell calculate compute please use always never every one two value data file "
        "table column row result answer question report csv xlsx"
    )
)
NEEDLES = 16
SUBJECT_WORDS = 3  # A fact starts with the term that it defines.
SHARED = 0.5  # The part of their subject words that similar questions have in common.
# Cosines, for the default embedding model.
RELATED, CLOSE, PARAPHRASE = 0.25, 0.4, 0.6


def needles(query: str) -> list[str]:
    """What a text that shares a word with the query must hold, in lower case: enough for SQL to narrow by."""
    words = [word.casefold() for word in keywords(query) if not stems([word]) & COMMONPLACE]
    roots = [os.path.commonprefix([word, *stems([word])]) for word in words]  # noqa: RUF071
    accented = [word for word in re.findall(r"\w+", query.lower()) if not word.isascii()]
    return list(dict.fromkeys([*roots, *accented]))[:NEEDLES]


def facts_for(query: str, facts: Sequence[str], names: Sequence[str], embed: Embed | None) -> list[int]:
    """The positions of the facts that bear on the query, or on files and columns with these `names`."""
    asked, named = set(_subject(query)), {frozenset(words) for words in map(_subject, names) if words}
    subjects = [_subject(fact) for fact in facts]
    sure = [
        bool(asked.intersection(words[:SUBJECT_WORDS])) or any(map(set(words).issuperset, named))
        for words in subjects
    ]
    cosines = None if all(sure) else _cosines(query, facts, embed)
    kept = []
    for position, words in enumerate(subjects):
        shares = bool(asked.intersection(words))
        near = cosines[position] >= (RELATED if shares else CLOSE) if cosines else shares
        if sure[position] or near:
            kept.append(position)
    return _ranked(query, facts, kept, embed if cosines else None)


def similar(query: str, questions: Sequence[str], embed: Embed | None) -> list[int]:
    """The positions of the questions that ask much the same as the query."""
    asked = set(_subject(query))
    sure = [question == query or _overlap(asked, set(_subject(question))) >= SHARED for question in questions]
    cosines = None if all(sure) else _cosines(query, questions, embed)
    kept = [at for at in range(len(questions)) if sure[at] or (cosines and cosines[at] >= PARAPHRASE)]
    return _ranked(query, questions, kept, embed if cosines else None)


def _subject(text: str) -> list[str]:
    """A bare number, such as a year, is what similar questions differ in and unrelated ones share."""
    words = (word for word in keywords(text) if not word.isdigit())
    return [stem for word in words for stem in stems([word]) - COMMONPLACE]


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _cosines(query: str, texts: Sequence[str], embed: Embed | None) -> list[float] | None:
    with suppress(NoEmbeddings):
        if embed:
            return list(map(float, likeness(query, texts, embed)))
    return None


def _ranked(query: str, texts: Sequence[str], kept: list[int], embed: Embed | None) -> list[int]:
    if len(kept) < 2:
        return kept
    return [kept[at] for at in rank(query, [Document(texts[position]) for position in kept], embed).order]
