"""Writing Markdown in which all the markup is ours, so that other people's text stays text in any viewer."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from agents.research.passages import Passage, Span, read

# Viewers make links of addresses, even of escaped ones, but not of those in code.
ADDRESS = re.compile(r"//|\w@|www\.|\w\.[^\W\d]{2}|mailto:|xmpp:", re.IGNORECASE)
SPECIAL = re.compile(r"[\\*\[\]|~#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
OPENS_A_BLOCK = re.compile(r"^(?:(?=>|[-+=](?![0-9]))|[0-9]+(?=[.)](?:\s|$)))")
PREFIXES = {"heading": "## ", "subheading": "### ", "item": "- ", "paragraph": ""}


def text(words: str) -> str:
    """Any text, as one line that shows just that."""
    return line([Span("text", " ".join(words.split()))])


def prose(markdown: str) -> str:
    """Markdown from a model or a script, with its emphasis, lists and tables and nothing else."""
    passages = [each for each in read(markdown, citing=False) if each.shape != "chart"]
    for passage in passages:
        if passage.shape in ("heading", "subheading"):
            passage.shape = "paragraph"
    return write(passages)


def table(rows: str) -> str:
    """A table as an analysis writes it, whose cells are data and not Markdown."""
    passages = []
    for position, row in enumerate(filter(None, rows.split("\n"))):
        cells = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
        spans = [[Span("text", " ".join(cell.replace(r"\|", "|").split()))] for cell in cells]
        if not row.startswith("|"):
            passages.append(Passage("paragraph", [[Span("text", " ".join(row.split()))]]))
        elif position != 1 or row.strip("|-: "):
            passages.append(Passage("row" if position else "header", spans))
    return write(passages)


def fenced(content: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}{language}\n{content.rstrip()}\n{fence}"


def picture(caption: str, name: str) -> str:
    return f"![{caption}]({quote(name, errors='replace')})"


def write(passages: Iterable[Passage]) -> str:
    pieces, previous = [], ""
    for passage in passages:
        joined = passage.shape == "row" or passage.shape == previous == "item"
        pieces += ["\n" if joined else "\n\n", _block(passage)]
        previous = passage.shape
    return "".join(pieces[1:])


def _block(passage: Passage) -> str:
    cells = [line(cell) for cell in passage.cells]
    if passage.shape == "chart":
        return f"{picture('Chart', passage.chart)}\n\n{cells[0]}"
    if passage.shape in ("header", "row"):
        rule = f"\n|{' --- |' * len(cells)}" if passage.shape == "header" else ""
        return f"| {' | '.join(cells)} |{rule}"
    return PREFIXES[passage.shape] + cells[0]


def line(spans: Iterable[Span]) -> str:
    pieces, previous = [], ""
    for kind, content in spans:
        if kind == "text":
            # These would make a link or a definition of the citation before them.
            guard = "\\" if previous == "citation" and content.startswith(("(", ":")) else ""
            pieces.append(guard + re.sub(r"\S+", _word, content))
        else:
            pieces.append({"code": code(content), "citation": f" [{content}]", "mark": content}[kind])
        previous = kind
    return OPENS_A_BLOCK.sub(r"\g<0>\\", "".join(pieces).strip())


def code(content: str) -> str:
    """A bar ends a table's cell even in code, so it is put outside."""
    pieces = " ".join(content.replace("`", "'").split()).split("|")
    return r"\|".join(f"`{piece}`" if piece else "" for piece in pieces)


def _word(match: re.Match[str]) -> str:
    word = match[0]
    if not ADDRESS.search(word):
        return _escaped(word)
    start, end = len(word) - len(word.lstrip("(:\"'")), len(word.rstrip(").,;:!?\"'"))
    return word[:start] + code(word[start:end]) + word[end:]


def _escaped(word: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", word).replace("<", "&lt;").replace("`", "'")
