"""Turns a model's reply into findings, by holding each of its values against the document."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from agents.clipping import as_json
from agents.extraction import support
from agents.extraction.conventions import Conventions
from agents.extraction.fields import Field
from agents.extraction.findings import Doubt, Findings, Node, Spot
from agents.extraction.locating import Found, Text
from agents.extraction.shapes import shape
from agents.extraction.source import Part, Span
from agents.roles import Malformed, fenced
from datamill.models.extraction import Evidence, IssueCode

MOST_PLACES = 5  # Of one quote, which are tried for its values.
MOST_LEVELS = 50
FROM_IMAGE = "It was read only from an image. Compare it with the page."


@dataclass
class Citation:
    """A quote and where it was found. `values` are all that rest on it."""

    quote: str | None = None
    found: Found | None = None
    image: int | None = None
    values: Collection[Any] = ()
    is_row: bool = False


def parse(reply: str) -> dict[str, Any]:
    content = fenced(reply, "data")
    try:
        given = json.loads(content, parse_constant=_finite, parse_float=_finite, strict=False)
    except (ValueError, RecursionError) as fault:
        raise Malformed(f"Its <data> is not JSON: {fault}.") from None
    if not isinstance(given, dict):
        raise Malformed("Its <data> is not a JSON object.")
    return given


def _finite(figure: str) -> float:
    if not math.isfinite(number := float(figure)):
        raise ValueError(f"{figure:.40} is no finite number")
    return number


class Checker:
    """`scans` are the pages whose text came from OCR, and `pictured` those that the model was shown."""

    def __init__(
        self, part: Part, conventions: Conventions, scans: Collection[int], pictured: Collection[int]
    ) -> None:
        self._part, self._conventions, self._scans, self._pictured = part, conventions, scans, pictured
        self._text = Text(part.lines)
        self._taken: list[set[Spot]] = [set()]  # By the earlier rows of each array that is being checked.
        self.spans: dict[int, tuple[Evidence, list[Span], list[int]]] = {}

    def findings(self, given: dict[str, Any], field: Field) -> Findings:
        skipped = given.get("@skipped")
        root = self._node(
            {key: each for key, each in given.items() if key != "@skipped"}, field, Citation(), 0
        )
        root = root if root.fields else Node(fields={})
        kept = {id(node.evidence) for _, node in root.walk()}
        self.spans = {key: each for key, each in self.spans.items() if key in kept}
        used = {line for *_, lines in self.spans.values() for line in lines}
        used |= {line for line in skipped if isinstance(line, int)} if isinstance(skipped, list) else set()
        shapes = {line.number: each for line in self._part.own if (each := shape(line.text))}
        return Findings(root=root, shapes=shapes, used=sorted(used))

    def _node(self, given: Any, field: Field, citation: Citation, level: int) -> Node:
        if level > MOST_LEVELS:
            raise Malformed("Its <data> is nested too deeply.")
        if isinstance(given, dict) and ("@value" in given or "@quote" in given):
            return self._cited(given, field, level)
        if isinstance(given, dict):
            known = (name for name in given if field.is_open or name in field.properties)
            fields = {name: self._node(given[name], field.child(name), citation, level + 1) for name in known}
            present = {name: node for name, node in fields.items() if not node.is_null}
            return Node(fields=present or None)
        if isinstance(given, list):
            return self._rows(given, field.child(0), citation, level + 1)
        if given is None or (isinstance(given, str) and not given.strip()):
            return Node()
        return self._leaf(given, field, citation)

    def _cited(self, given: dict[str, Any], field: Field, level: int) -> Node:
        """Of the places where the quote stands, the first that bears out its values and is not taken."""
        value = given.get(
            "@value", {key: each for key, each in given.items() if not key.startswith("@")} or None
        )
        quote, line, image = (given.get(key) for key in ("@quote", "@line", "@image"))
        citation = Citation(quote=quote if isinstance(quote, str) else None)
        citation.image = image if isinstance(image, int) and image in self._pictured else None
        citation.values = list(value.values()) if isinstance(value, dict) else ()
        citation.is_row = len(self._taken) > 1 and sum(each is not None for each in citation.values) > 1
        near = line if isinstance(line, int) else self._part.first
        first = None
        for found in islice(self._places(citation, near), MOST_PLACES):
            citation.found = found
            node = self._node(value, field, citation, level + 1)
            if not any(each.doubt for _, each in node.walk()):
                return node
            first = first or node
        return first or self._node(value, field, citation, level + 1)

    def _places(self, citation: Citation, near: int) -> "chain[Found]":
        """Rows that really repeat each take a place of their own."""
        taken: list[Found] = []
        places = self._text.find(citation.quote or "", near, citation.is_row)
        if not (citation.is_row and self._taken[-1]):
            return chain(places)

        def is_free(found: Found) -> bool:
            if free := self._taken[-1].isdisjoint(self._spot(token.start) for token in found.tokens):
                return free
            taken.append(found)
            return False

        return chain(filter(is_free, places), taken)

    def _rows(self, given: list[Any], field: Field, citation: Citation, level: int) -> Node:
        self._taken.append(taken := set[Spot]())
        rows: list[Node] = []
        for each in given:
            row = self._node(each, field, citation, level)
            if (spots := row.spots()) and spots <= taken and not any(n.rows for _, n in row.walk()):
                row.doubt = row.doubt or Doubt(code="rows", message="It repeats a row that is printed once.")
            taken |= spots
            rows += [] if row.is_null else [row]
        self._taken.pop()
        return Node(rows=rows)

    def _leaf(self, value: Any, field: Field, citation: Citation) -> Node:
        node = self._supported(value, field, citation)
        if citation.image and (not node.evidence or node.evidence.support == "none"):
            node.evidence = Evidence(support="image", quote=citation.quote, page=citation.image)
        elif node.evidence and node.evidence.support != "none" and node.evidence.page in self._scans:
            node.evidence.support = "image"
        if (
            node.evidence
            and node.evidence.support == "image"
            and (not node.doubt or node.doubt.code != "ambiguous")
        ):
            node.doubt = Doubt(code="image_only", message=FROM_IMAGE)
        return node

    def _supported(self, value: Any, field: Field, citation: Citation) -> Node:
        if not (found := citation.found):
            cause = (
                f"Its quote {citation.quote!r:.200} is not in the text."
                if citation.quote
                else "It has no quote."
            )
            return _doubted(Node(value=value, evidence=Evidence(support="none")), "unsupported", cause)
        if support.is_judgement(value, field.choices, found):
            return self._placed(value, found, support.Reading(*found.stretches[0], inferred=True))
        readings = list(support.readings(value, found, self._conventions, citation.values))
        labelled = [
            each
            for each in readings
            if citation.is_row or not each.needs_label or support.has_label(each, found)
        ]
        if not labelled:
            node = self._placed(value, found, None)
            cause = "has no label in" if readings else "does not follow from"
            return _doubted(
                node, "unsupported", f"{as_json(value):.200} {cause} its quote {found.quote!r:.200}."
            )
        best = min(
            labelled,
            key=lambda each: (bool(each.unsettled), self._spot(each.start) in self._taken[-1], each.inferred),
        )
        node = self._placed(value, found, best)
        if best.unsettled:
            cause = f"The document does not settle the {best.unsettled} in {found.quote!r:.200}."
            return _doubted(node, "ambiguous", f"{cause} Check it, or give the batch a locale.")
        return node

    def _placed(self, value: Any, found: Found, reading: support.Reading | None) -> Node:
        start = reading.start if reading else found.stretches[0][0]
        page = self._text.line_at(start).page
        evidence = Evidence(
            support="none" if not reading else "inferred" if reading.inferred else "quoted",
            quote=found.quote,
            page=page,
        )
        lines = [self._text.lines[token.row].number for token in found.tokens]
        self.spans[id(evidence)] = evidence, [span for span in found.spans() if span.page == page], lines
        return Node(value=value, evidence=evidence, spot=self._spot(start) if reading else None)

    def _spot(self, at: int) -> Spot:
        return self._text.spot(at)


def _doubted(node: Node, code: IssueCode, message: str) -> Node:
    node.doubt = Doubt(code=code, message=message)
    return node
