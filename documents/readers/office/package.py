"""The zip of XML parts that an Office file is."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import office_oxide
from lxml import etree
from lxml.etree import _Element as Element

from documents import limits
from documents.content import Unreadable
from documents.readers import COMPOUND_FILE

ALT_TEXT = re.compile(r"<figure><figcaption>([^<]*)</figcaption></figure>")
CUT_OFF = "[output truncated: the document's text exceeds"


class Package:
    """Its parts can be changed in memory before the conversion."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            if file.read(4) == COMPOUND_FILE:
                raise Unreadable(
                    "The file is encrypted, or in the format of Office 2003. "
                    f"Save a copy as {path.suffix.lower()} without a password."
                )
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            textual = {
                entry
                for entry in entries
                if entry.filename.lower().endswith((".xml", ".rels", "htm", ".html", ".mht"))
            }
            limits.check_size(sum(entry.file_size for entry in textual), limits.TREE_BYTES, "unpacked text")
            self._parts = {
                entry.filename.replace("\\", "/"): archive.read(entry) if entry in textual else b""
                for entry in entries
            }
        self._trees: dict[str, Element] = {}

    def tree(self, name: str) -> Element:
        if name not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
            self._trees[name] = etree.fromstring(self._parts[name], parser)
        return self._trees[name]

    def related(self, name: str, *kinds: str) -> dict[str, str]:
        """The parts of some kinds that a part refers to, by id. The package itself is ""."""
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        if listing not in self._parts:
            return {}
        targets = {
            link.get("Id", ""): posixpath.normpath(
                posixpath.join("/", folder, unquote(link.get("Target", "")))
            )[1:]
            for link in self.tree(listing)
            if link.get("Type", "").rpartition("/")[2] in kinds
        }
        return {key: target for key, target in targets.items() if target in self._parts}

    def main(self, root: str) -> str:
        for name in self.related("", "officeDocument").values():
            if local(self.tree(name)) == root:
                return name
        raise Unreadable(f"The file holds no {root}. Check that its suffix is the right one.")

    def html(self, kind: Literal["docx", "pptx"]) -> str:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in self._parts.items():
                tree = self._trees.pop(name, None)
                archive.writestr(name, data if tree is None else etree.tostring(tree, encoding="utf-8"))
        html = office_oxide.Document.from_bytes(packed.getvalue(), kind).to_html()
        if CUT_OFF in html[-1000:]:
            raise Unreadable("Its text is too long to read whole. Split it.")
        return ALT_TEXT.sub(r"<p>[Picture: \1]</p>", html)

    def unread(self, names: list[str]) -> Iterator[str]:
        """Warnings about what these parts show that is not text."""
        for what, kinds in {
            "Pictures": ["image"],
            "Embedded objects": ["oleObject", "package", "chartEx"],
        }.items():
            if count := len({target for name in names for target in self.related(name, *kinds).values()}):
                yield f"{what} in it ({count}) were not read, and may hold more text or figures."


def local(element: Element) -> str:
    """The tag without its namespace, which differs between Strict and Transitional files."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str = "val") -> str | None:
    pairs = [] if element is None else element.items()
    return next((value for key, value in reversed(pairs) if key.rpartition("}")[2] == name), None)


def reference(element: Element) -> str:
    """The id by which an element refers to another part."""
    return next((value for key, value in element.items() if key.endswith("relationships}id")), "")


def child(parent: Element, *names: str) -> Element:
    """Append a chain of elements in the parent's namespace, and return the innermost."""
    for name in names:
        parent = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name))
    return parent


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
