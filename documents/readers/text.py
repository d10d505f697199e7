"""Plain text and Markdown."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from documents import limits
from documents.content import Content, Grid, Unreadable
from documents.readers import delimited, dialects
from documents.readers.encoding import decode
from documents.readers.paging import paginate

MARKDOWN_CHARACTERS = 5_000_000


def read(path: Path) -> Content:
    # Spreadsheets and databases export tables as .txt.
    if path.suffix.lower() == ".txt" and dialects.is_table(delimited.opening(path)[1]):
        return delimited.read(path)
    limits.check_size(path.stat().st_size, limits.TEXT_BYTES, "text")
    text = re.sub(r"\r\n?", "\n", decode(path.read_bytes()))
    if not text.strip():
        raise Unreadable(delimited.BLANK)
    content = Content("text", pages=paginate(text), flowing=True)
    if path.suffix.lower() in (".md", ".markdown"):
        content.format = "markdown"
        _add_structure(content, text)
    return content


def _add_structure(content: Content, text: str) -> None:
    if len(text) > MARKDOWN_CHARACTERS:
        content.warnings.append("It is too long for its headings and tables to be listed; the text is whole.")
        return
    heading = None
    for node in SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text)).children:
        if node.type == "heading":
            heading = _plain(node)
            content.outline.append(heading)
        elif node.type == "table":
            rows = [[_plain(cell) for cell in row.children] for row in node.walk() if row.type == "tr"]
            content.tables.append(Grid.from_rows(rows, title=heading))


def _plain(node: SyntaxTreeNode) -> str:
    return "".join(
        part.content for part in node.walk() if part.type in ("text", "code_inline", "html_inline")
    )
