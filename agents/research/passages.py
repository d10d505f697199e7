"""A model's Markdown as passages: the units that are checked, and then kept or left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Without `reference`, a list of sources cannot turn the citations into links.
PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "code", "fence"])
CITATION = re.compile(r"\s*\[([0-9]{1,2}(?:\s*[,;]\s*[0-9]{1,2})*)\]")
FENCE = re.compile(r"^ *```\w* *$", re.MULTILINE)
MARKS = {"strong_open": "**", "strong_close": "**", "em_open": "*", "em_close": "*"}

Shape = Literal["heading", "subheading", "paragraph", "item", "header", "row", "chart"]


class Span(NamedTuple):
    kind: Literal["text", "code", "mark", "citation"]
    text: str


@dataclass
class Passage:
    """Only a table's header and rows have more than one cell. A chart's cell is its caption."""

    shape: Shape
    cells: list[list[Span]]
    chart: str = ""

    @property
    def spans(self) -> list[Span]:
        return [span for cell in self.cells for span in [*cell, Span("text", " | ")]][:-1]

    @property
    def cited(self) -> list[int]:
        return [int(span.text) for span in self.spans if span.kind == "citation"]


def read(markdown: str, *, citing: bool = True) -> list[Passage]:
    """Links become their text, and HTML is text. Lists are flattened."""
    passages: list[Passage] = []
    within: list[str] = []
    for token in PARSER.parse(FENCE.sub("", markdown)):
        if token.nesting:
            within = [*within, token.tag] if token.nesting > 0 else within[:-1]
        if token.type == "tr_open":
            passages.append(Passage("header" if "thead" in within else "row", []))
        elif token.type == "inline" and "tr" in within:
            passages[-1].cells.append(_spans(token, citing))
        elif token.type == "inline":
            passages += _prose(token, _shape(within), citing)
    return passages


def _shape(within: list[str]) -> Shape:
    if within[-1] == "p":
        return "item" if "li" in within else "paragraph"
    return "heading" if within[-1] in ("h1", "h2") else "subheading"


def _prose(inline: Token, shape: Shape, citing: bool) -> Iterator[Passage]:
    spans = _spans(inline, citing)
    if any(span.kind in ("text", "code") and span.text.strip(" .") for span in spans):
        yield Passage(shape, [spans])
    for token in inline.children or []:
        if token.type == "image":
            yield Passage("chart", [_spans(token, citing)], chart=unquote(str(token.attrs["src"])))


def _spans(inline: Token, citing: bool) -> list[Span]:
    spans: list[Span] = []
    text = ""
    for token in inline.children or []:
        if token.type in ("text", "text_special"):
            text += token.content
        elif token.type in ("softbreak", "hardbreak"):
            text += " "
        elif token.type == "code_inline" or token.type in MARKS:
            other = Span("mark", MARKS[token.type]) if token.type in MARKS else Span("code", token.content)
            spans += [*_cut(text, citing), other]
            text = ""
    return [*spans, *_cut(text, citing)]


def _cut(text: str, citing: bool) -> Iterator[Span]:
    text = re.sub(r"\s+", lambda gap: gap[0] if gap[0] in ("\u00a0", "\u202f") else " ", text)
    for position, piece in enumerate(CITATION.split(text) if citing else [text]):
        if position % 2:
            yield from (Span("citation", str(int(number))) for number in re.findall("[0-9]+", piece))
        elif piece:
            yield Span("text", piece)
