"""The numbers that Word puts before clauses, headings and list items, such as 4.2(a). No file stores them."""

import re
from collections import defaultdict

from lxml.etree import _Element as Element

from documents.readers.numerals import numeral
from documents.readers.office.package import attribute


class Numbering:
    def __init__(self, definitions: list[Element], styles: list[Element]) -> None:
        self._styles = _by("styleId", styles, "style")
        self._lists = _by("numId", definitions, "num")
        self._schemes = _by("abstractNumId", definitions, "abstractNum")
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)  # Lists of one scheme count together.
        self._begun: set[tuple[Element, int]] = set()

    def label(self, paragraph: Element) -> str | None:
        """The next label in the paragraph's list; None if it is in none."""
        listed = self._lists.get(self._setting(paragraph, "numId"))
        scheme = None if listed is None else self._scheme(listed)
        if listed is None or scheme is None:
            return None
        levels = {
            int(attribute(level, "ilvl") or 0): level
            for level in (*scheme.iter("{*}lvl"), *listed.iter("{*}lvl"))
        }
        style = _value(paragraph, "{*}pPr/{*}pStyle")
        tied = next((at for at, level in levels.items() if style and _value(level, "{*}pStyle") == style), 0)
        depth = int(self._setting(paragraph, "ilvl") or tied)
        if depth not in levels:
            return None
        counts = self._count(listed, scheme, levels, depth)
        if _value(levels[depth], "{*}numFmt") == "bullet":
            return "\xa0\xa0" * depth + "-"

        def spell(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            level = levels.get(at, levels[depth])
            form = None if levels[depth].find("{*}isLgl") is not None else _value(level, ".//{*}numFmt")
            return "" if form == "none" else numeral(counts.get(at, _start(level)), form)

        return re.sub(r"%(\d)", spell, _value(levels[depth], "{*}lvlText") or "")

    def _count(
        self, listed: Element, scheme: Element, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        counts = self._counts[scheme]
        for at, level in levels.items():
            if at < depth:
                counts.setdefault(at, _start(level))
            elif at > depth and depth < int(_value(level, "{*}lvlRestart") or at):
                counts.pop(at, None)
        counts[depth] = counts.get(depth, _start(levels[depth]) - 1) + 1
        if (listed, depth) not in self._begun:
            self._begun.add((listed, depth))
            for override in listed.iter("{*}lvlOverride"):
                if attribute(override, "ilvl") == str(depth) and (
                    start := _value(override, "{*}startOverride")
                ):
                    counts[depth] = int(start)
        return counts

    def _scheme(self, listed: Element) -> Element | None:
        scheme = self._schemes.get(_value(listed, "{*}abstractNumId"))
        link = None if scheme is None else _value(scheme, "{*}numStyleLink")
        linked = (each for each in self._schemes.values() if _value(each, "{*}styleLink") == link)
        return next(linked, scheme) if link else scheme

    def _setting(self, paragraph: Element, name: str) -> str | None:
        """From the paragraph, else from its style or one that this is based on."""
        holder: Element | None = paragraph
        seen = []
        while holder is not None and holder not in seen:
            if (value := _value(holder, f"{{*}}pPr/{{*}}numPr/{{*}}{name}")) is not None:
                return value
            seen.append(holder)
            holder = self._styles.get(_value(holder, "{*}pPr/{*}pStyle") or _value(holder, "{*}basedOn"))
        return None


def _by(key: str, trees: list[Element], tag: str) -> dict[str | None, Element]:
    return {attribute(each, key) or "": each for tree in trees for each in tree.findall(f"{{*}}{tag}")}


def _value(element: Element, path: str) -> str | None:
    return attribute(element.find(path))


def _start(level: Element) -> int:
    return int(_value(level, "{*}start") or 0)
