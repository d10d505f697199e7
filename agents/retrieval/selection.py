"""The part of a prompt that describes a run's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agents.retrieval.blocks import block, cost
from agents.retrieval.files import rank_files, read_texts
from agents.retrieval.groups import group_block, grouped
from agents.retrieval.manuals import Manuals
from agents.retrieval.packing import Packer
from agents.retrieval.source import Source
from agents.retrieval.views import whole
from llm.embeddings import Embed

__all__ = ["Embed", "Selection", "Source", "select"]


@dataclass(frozen=True)
class Selection:
    text: str
    shown: list[str]  # The files described, alone or in a group.
    method: Literal["all", "words", "words_and_meaning"]


def select(question: str, sources: Sequence[Source], tokens: int, embed: Embed | None) -> Selection:
    """When everything fits, the text depends on neither the question nor the order of `sources`."""
    ordered = sorted(sources, key=lambda source: source.name)
    manuals = Manuals(ordered)
    groups = grouped(ordered, manuals)
    if (text := _everything(groups, manuals, tokens)) is not None:
        return Selection(text, [source.name for source in ordered], "all")
    texts = read_texts(ordered)
    ranked, method = rank_files(question, groups, texts, embed)
    packer = Packer(question, ranked, texts, manuals, tokens)
    text = packer.pack(embed if method == "words_and_meaning" else None)
    return Selection(text, packer.shown(), method)


def _everything(groups: list[list[Source]], manuals: Manuals, tokens: int) -> str | None:
    blocks = []
    for members in groups:
        text = whole(members[0], manuals.dictionaries(members[0]), tokens)
        if text is None:
            return None
        blocks.append(group_block(members, text) if members[1:] else block(members[0].name, text))
        tokens -= cost(blocks[-1])
    return "".join(blocks) if tokens >= 0 else None
