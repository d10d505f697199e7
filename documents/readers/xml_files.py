"""XML. Expat loads no external entity and refuses runaway expansion."""

from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from documents import limits
from documents.content import Content, Records, Unreadable
from documents.readers import trees
from documents.readers.encoding import MARKUP, decode
from documents.readers.paging import paginate

Repeated = set[tuple[str, str]]
NIL = "{http://www.w3.org/2001/XMLSchema-instance}"


def read(path: Path) -> Content:
    root = parse(path)
    content = Content("xml", tables=trees.tables(_value(root, _repeated(root), 0)))
    for table in content.tables:
        if isinstance(table, Records):
            table.recognise = "all"
    if any(_is_prose(element) for element in root.iter()):
        content.pages, content.flowing = paginate("".join(root.itertext())), True
    return content


def parse(path: Path) -> Element:
    limits.check_size(path.stat().st_size, limits.TREE_BYTES // 2, "XML")
    try:
        return fromstring(decode(path.read_bytes(), MARKUP).lstrip())
    except ParseError as error:
        raise Unreadable(f"It is not well-formed XML: {error}. Correct it.") from error


def _repeated(root: Element) -> Repeated:
    """The children that some parent has twice, which are then lists under every such parent."""
    repeated: Repeated = set()
    for parent in root.iter():
        tags = [child.tag for child in parent]
        if len(set(tags)) < len(tags):
            repeated |= {(parent.tag, tag) for tag, count in Counter(tags).items() if count > 1}
    if len(root) == 1 and (len(root[0]) or root[0].attrib):
        repeated |= set() if repeated else {(root.tag, root[0].tag)}  # A table of one record.
    return repeated


def _is_prose(element: Element) -> bool:
    return bool(len(element)) and any(
        (text or "").strip() for text in (element.text, *(c.tail for c in element))
    )


def _value(element: Element, repeated: Repeated, depth: int) -> Any:
    limits.check_count(depth, limits.NESTING, "levels of nesting")
    fields: dict[str, Any] = {_local(key): value for key, value in element.items() if not key.startswith(NIL)}
    if not len(element) or _is_prose(element):
        text = "".join(element.itertext()).strip() or None
        return (
            {**fields, "#text" if "value" in fields else "value": text} if fields and text else fields or text
        )
    if names := {_local(child.tag) for child in element} & fields.keys():
        fields = {f"@{key}" if key in names else key: value for key, value in fields.items()}
    owners: dict[str, str] = {}
    for child in element:
        name = _local(child.tag)
        name = name if owners.setdefault(name, child.tag) == child.tag else child.tag
        value = _value(child, repeated, depth + 1)
        if (element.tag, child.tag) in repeated:
            fields.setdefault(name, []).append(value)
        else:
            fields[name] = value
    return fields


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
