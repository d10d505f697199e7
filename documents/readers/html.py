"""Web pages, and the HTML that mail and Office files come down to."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from documents import limits
from documents.content import Content, Grid, Unreadable
from documents.readers import cells, html_tables
from documents.readers.encoding import MARKUP, decode
from documents.readers.numerals import numeral
from documents.readers.paging import paginate

NESTING = 250  # Unclosed tags nest, so a sloppy page is far deeper than any other tree.
UNSEEN = frozenset(["-comment", "datalist", "iframe", "noscript", "script", "style", "template"])
HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
PARAGRAPHS = frozenset(["p", "blockquote", "dl", "hr", "section", "article", "aside", "header", "footer"])
LINES = frozenset([
    "address", "body", "caption", "center", "dd", "details", "dialog", "div", "dt", "fieldset", "figcaption",
    "figure", "form", "legend", "li", "main", "nav", "summary", "text", "title", "tr",
])  # fmt: skip
HIDING = re.compile(r"(?i)(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)")
RAISING = re.compile(r"(?i)vertical-align\s*:\s*super")
SPACES = re.compile(r"[ \t\n\r\f]+")

# Until the text is finished, these stand for what must not collapse. Parsed text never holds a NUL.
LINE, PARAGRAPH, SPACE, NEWLINE = "\0l", "\0p", "\0s", "\0n"
BREAKS = re.compile(r"(?:\0[lp])(?: |\0[lp])*")


def read(path: Path) -> Content:
    limits.check_size(path.stat().st_size, limits.TREE_BYTES, "HTML")
    flow = Flow()
    return flow.content("html", flow.text(decode(path.read_bytes(), MARKUP)))


class Flow:
    """Gives the text that a browser shows, and keeps the headings and tables that it meets."""

    def __init__(self) -> None:
        self.outline: list[str] = []
        self.tables: list[Grid] = []
        self.pictures = 0
        self._heading: str | None = None

    def text(self, html: str) -> str:
        root = LexborHTMLParser(html).root
        self._heading = None
        return _finished(self._shown(root, 0)) if root else ""

    def content(self, kind: str, text: str) -> Content:
        if not html_tables.PICTURE.sub("", text).strip():
            cause = (
                "holds only pictures. Upload those" if self.pictures else "shows no text. Save it as a PDF"
            )
            raise Unreadable(f"The document {cause} instead.")
        return Content(kind, paginate(text), flowing=True, outline=self.outline, tables=[*self.tables])

    def _inside(self, node: LexborNode, depth: int) -> str:
        if depth > NESTING:
            raise Unreadable(f"Its elements nest deeper than the limit of {NESTING}. Save it as a PDF.")
        parts = []
        for child in node.iter(include_text=True):
            parts.append(self._shown(child, depth + 1))
        return "".join(parts)

    def _shown(self, node: LexborNode, depth: int) -> str:
        tag = node.tag
        if tag == "-text":
            return SPACES.sub(" ", node.text_content or "")
        if tag in UNSEEN or tag is None or is_hidden(node):
            return ""
        match tag:
            case "table":
                return self._table(node, depth)
            case "ol" | "ul":
                return self._list(node, depth)
            case "pre" | "textarea":
                return PARAGRAPH + _kept(_verbatim(node)) + PARAGRAPH
            case "img":
                self.pictures += 1
                return f" [Picture: {alt}] " if (alt := node.attributes.get("alt")) else ""
            case "input" | "select":
                return f" {_answer(node)} "
            case "br":
                return NEWLINE
        return self._styled(node, self._inside(node, depth))

    def _styled(self, node: LexborNode, text: str) -> str:
        tag = node.tag or ""
        if tag in HEADINGS and (heading := _one_line(text)):
            self.outline.append(heading)
            self._heading = heading
            return f"{PARAGRAPH}{'#' * int(tag[1])} {heading}{PARAGRAPH}"
        if tag == "sup" or RAISING.search(node.attributes.get("style") or ""):
            return cells.raised(text)
        if tag in ("del", "s", "strike") and text.strip():
            return f"~~{text}~~"
        edge = PARAGRAPH if tag in PARAGRAPHS else LINE if tag in LINES else ""
        return edge + text + edge

    def _list(self, node: LexborNode, depth: int) -> str:
        lines = []
        number = html_tables.whole(node, "start", 1)
        for child in node.iter(include_text=True):
            text = _finished(self._shown(child, depth + 1))
            if child.tag == "li" and not is_hidden(child):
                number = html_tables.whole(child, "value", number)
                mark = f"{numeral(number, node.attributes.get('type'))}." if node.tag == "ol" else "-"
                text, number = text and f"{mark} {text}".replace("\n", "\n  "), number + 1
            lines.append(text)
        return LINE + _kept("\n".join(filter(None, lines))) + LINE

    def _table(self, node: LexborNode, depth: int) -> str:
        known = len(self.tables)
        captions = [_one_line(self._inside(each, depth)) for each in node.iter() if each.tag == "caption"]
        title = " ".join(captions) or self._heading
        placed = html_tables.place(node, lambda cell: _finished(self._inside(cell, depth + 2)), is_hidden)
        if len(self.tables) > known or not html_tables.holds_data(node, placed):
            rows = [" ".join(filter(None, row)) for row in cells.rows_of(cells.compact(placed))]
        else:
            for cell in placed:
                cell.text = html_tables.value(cell.text)
            self.tables.append(cells.grid(placed, title=title))
            rows = [f"| {' | '.join(row)} |" for row in cells.table_rows(cells.compact(placed))]
            self._heading = None
        return PARAGRAPH + _kept("\n".join([*captions, *rows])) + PARAGRAPH


def is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    return "hidden" in attributes or HIDING.search(attributes.get("style") or "") is not None


def _answer(node: LexborNode) -> str:
    """What a form's control shows."""
    if node.tag == "select":
        chosen = node.css("option[selected]") or node.css("option")[:1]
        return ", ".join(option.text(strip=True) for option in chosen)
    kind = (node.attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return "[x]" if "checked" in node.attributes else "[ ]"
    return "" if kind in ("hidden", "password") else node.attributes.get("value") or ""


def _verbatim(node: LexborNode) -> str:
    every = node.traverse(include_text=True)
    return "".join("\n" if each.tag == "br" else each.text_content or "" for each in every).strip("\n")


def _kept(text: str) -> str:
    return text.replace(" ", SPACE).replace("\n", NEWLINE)


def _finished(text: str) -> str:
    if "\0" in text:
        text = BREAKS.sub(lambda run: "\n\n" if PARAGRAPH in run[0] else "\n", text).replace(NEWLINE, "\n")
    text = re.sub(r" ?\n ?", "\n", re.sub("  +", " ", text))
    return (
        re.sub(r"\n{3,}", "\n\n", text).strip().replace(SPACE, " ").replace("\xa0", " ").replace("\xad", "")
    )


def _one_line(text: str) -> str:
    return " ".join(_finished(text).split())
