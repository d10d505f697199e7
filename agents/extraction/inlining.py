"""Writes a schema out without references, so that using it can neither fetch anything nor go on for ever."""

from typing import Any
from urllib.parse import unquote

MOST_PARTS = 2000
MOST_LEVELS = 20

NAMED = {"properties", "dependentSchemas", "dependencies"}
NESTED = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
# An inner `$schema` would make jsonschema change to its own validator, with its backtracking patterns.
DROPPED = {"$ref", "$schema", "$id", "$defs", "definitions", "x-rules"}
REFUSED = {
    "$dynamicRef": "Use $ref.",
    "$recursiveRef": "Use $ref.",
    "patternProperties": "Name the fields under properties, or use an array.",
}


class Inliner:
    def __init__(self, root: dict[str, Any]) -> None:
        self._root, self._parts = root, 0
        self.patterns: set[str] = set()

    def inline(self, node: Any, level: int = 0) -> Any:
        self._count(level)
        if isinstance(node, list):
            return [self.inline(each, level + isinstance(each, list)) for each in node]
        if not isinstance(node, dict):
            return node
        if refused := sorted(REFUSED.keys() & node.keys()):
            raise ValueError(f"The schema uses {refused[0]}, which is not supported. {REFUSED[refused[0]]}")
        if isinstance(node.get("pattern"), str):
            self.patterns.add(node["pattern"])
        own = {key: self._value(key, value, level + 1) for key, value in node.items() if key not in DROPPED}
        if "$ref" not in node:
            return own
        target = self.inline(self._target(node["$ref"]), level + 1)
        return {"allOf": [own, target]} if own else target

    def _value(self, key: str, value: Any, level: int) -> Any:
        if key in NAMED and isinstance(value, dict):
            return {name: self.inline(each, level) for name, each in value.items()}
        return self.inline(value, level) if key in NESTED else value

    def _count(self, level: int) -> None:
        self._parts += 1
        if level > MOST_LEVELS:
            raise ValueError(
                f"The schema refers to itself, or is nested deeper than {MOST_LEVELS} levels. Flatten it."
            )
        if self._parts > MOST_PARTS:
            raise ValueError(f"With each $ref written out, the schema has over {MOST_PARTS} parts. Split it.")

    def _target(self, reference: object) -> Any:
        if not isinstance(reference, str) or reference.partition("/")[0] != "#":
            raise ValueError(
                f"The $ref {reference!r:.200} is not local, and nothing is fetched. "
                "Put it under $defs, and refer to it as #/$defs/name."
            )
        node: Any = self._root
        try:
            for step in unquote(reference).split("/")[1:]:
                name = step.replace("~1", "/").replace("~0", "~")
                node = node[int(name) if isinstance(node, list) else name]
        except (LookupError, TypeError, ValueError):
            raise ValueError(f"The $ref {reference!r:.200} points to nothing in the schema.") from None
        return node
