"""A schema as a tree of fields: what to look for, without the constraints on it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

Path = tuple[str | int, ...]


@dataclass
class Field:
    """One that the schema lets be null is never `required`."""

    types: set[str] = field(default_factory=set)
    choices: list[Any] = field(default_factory=list)  # Those of any branch, so others may fit too.
    required: bool = False
    has_more: bool = False  # Fields that the schema does not name.
    properties: dict[str, "Field"] = field(default_factory=dict)
    items: "Field | None" = None

    @classmethod
    def of(cls, schemas: Iterable[Any]) -> "Field":
        """Joins the branches of inlined schemas that describe the same value."""
        given = list(schemas)
        branches = list(_branches(given, ("allOf", "anyOf", "oneOf", "then", "else")))
        made = cls(
            types={name for each in branches for name in _types(each)},
            choices=[choice for each in branches for choice in _choices(each)],
            has_more=any(each.get("additionalProperties") for each in branches),
        )
        required = {name for each in _branches(given, ("allOf",)) for name in _listed(each.get("required"))}
        described = [each.get("properties", {}) for each in branches]
        for name in dict.fromkeys([*(name for each in described for name in each), *sorted(required)]):
            child = made.properties[name] = cls.of(each.get(name) for each in described)
            child.required = name in required and "null" not in child.types
        if "array" in made.types or any("items" in each for each in branches):
            keys = ("items", "prefixItems")
            made.items = cls.of(item for each in branches for key in keys for item in _listed(each.get(key)))
        return made

    @property
    def is_open(self) -> bool:
        return self.has_more or not self.properties

    @property
    def has_rows(self) -> bool:
        return self.items is not None or any(child.has_rows for child in self.properties.values())

    def child(self, step: str | int) -> "Field":
        return (self.items if isinstance(step, int) else self.properties.get(step)) or Field()

    def at(self, path: Path) -> "Field":
        return self.child(path[0]).at(path[1:]) if path else self

    def example(self) -> Any:
        if self.items:
            return [self.items.example()]
        if self.properties:
            return {name: child.example() for name, child in self.properties.items()}
        if self.types & {"number", "integer"}:
            return 1
        return "" if "string" in self.types else None


def pointer(path: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def _branches(schemas: Iterable[Any], keys: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    for schema in schemas:
        if isinstance(schema, dict):
            yield schema
            yield from _branches((each for key in keys for each in _listed(schema.get(key))), keys)


def _choices(schema: dict[str, Any]) -> list[Any]:
    return [schema["const"]] if "const" in schema else schema.get("enum", [])


def _types(schema: dict[str, Any]) -> list[str]:
    nullable = schema.get("nullable") is True or None in schema.get("enum", ())
    return [*_listed(schema.get("type")), *["null"] * nullable]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
