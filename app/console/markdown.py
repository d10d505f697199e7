"""Markdown as a tree of plain values, from which the console builds elements without parsing any HTML."""

import re
from typing import Any
from urllib.parse import unquote

import gevent
from flask import Response, jsonify, request
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from app.identity import authenticate

MAX_BYTES = 500_000
CITATION = re.compile(r"\[([0-9]{1,4})\]")

# Links stay text, since a file can talk a model into writing one. Without `text_join`, an escaped
# bracket is a token of its own, and so is never taken for a citation.
PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["link", "autolink", "reference", "text_join"])
)

Node = str | dict[str, Any]


def parse() -> Response:
    authenticate()
    request.max_content_length = MAX_BYTES
    return jsonify(gevent.get_hub().threadpool.apply(tree, (request.get_data(as_text=True),)))


def tree(text: str) -> list[Node]:
    try:
        return _children(SyntaxTreeNode(PARSER.parse(text)))
    except RecursionError:  # The parser does not bound how deep emphasis nests.
        return [text]


def _children(parent: SyntaxTreeNode) -> list[Node]:
    return [node for child in parent.children for node in _nodes(child)]


def _nodes(node: SyntaxTreeNode) -> list[Node]:
    match node.type:
        case "text":
            pieces = enumerate(CITATION.split(node.content))
            return [{"citation": piece} if place % 2 else piece for place, piece in pieces if piece]
        case "text_special":
            return [node.content]
        case "softbreak":
            return ["\n"]
        case "inline":
            return _children(node)
        case "image":
            return [{"picture": unquote(str(node.attrs["src"])), "caption": node.content}]
        case "fence" | "code_block":
            return [{"tag": "pre", "children": [node.content]}]
        case "code_inline":
            return [{"tag": "code", "children": [node.content]}]
    if node.hidden:
        return _children(node)
    return [{"tag": node.tag, "start": node.attrs.get("start"), "children": _children(node)}]
