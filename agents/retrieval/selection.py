"""The part of a prompt that describes a run's files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import bm25s

from agents.retrieval.blocks import block, cost
from documents.bundle import Bundle
from documents.models import Description

Embed = Callable[[Sequence[str]], Any]


@dataclass(frozen=True)
class Source:
    name: str
    description: Description
    bundle: Path | None


@dataclass(frozen=True)
class Selection:
    text: str
    shown: list[str]
    method: Literal["all", "words", "words_and_meaning"]


def select(question: str, sources: Sequence[Source], tokens: int, embed: Embed | None) -> Selection:
    ordered = sorted(sources, key=lambda source: source.name)
    blocks = {source.name: block(source.name, _text(source, tokens)) for source in ordered}
    if sum(map(cost, blocks.values())) <= tokens:
        return Selection("".join(blocks.values()), list(blocks), "all")
    index = bm25s.BM25()
    texts = [text.replace("_", " ") for text in blocks.values()]
    index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    words = bm25s.tokenize(question, return_ids=False, show_progress=False)[0]
    scores = index.get_scores(words or ["file"])
    shown = []
    for _, name in sorted(zip(-scores, blocks, strict=True)):
        if cost(blocks[name]) <= tokens:
            tokens -= cost(blocks[name])
            shown.append(name)
    return Selection("".join(blocks[name] for name in shown), shown, "words")


def _text(source: Source, tokens: int) -> str:
    text = source.description.render(source.name)
    if source.bundle and 0 < source.description.characters <= tokens * 3:
        with Bundle(source.bundle) as bundle:
            return "\n".join([text, *(page.text for page in bundle.pages())])
    return text
