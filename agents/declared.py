"""A script's declared result, as its items and as text."""

from typing import Any

from agents.clipping import as_json
from datamill.models.results import Declared


def items_of(declared: Declared) -> list[Any]:
    value: Any = declared.value
    return _flat(value["rows"] if declared.type == "table" else value)


def _flat(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.items())
    return [item for each in value for item in _flat(each)] if isinstance(value, list | tuple) else [value]


def written(declared: Declared, decimals: int | None) -> str:
    """With no model's hand in it. `decimals` only pads: a wish may be meant for one column of several."""

    def spelt(item: Any) -> str:
        if isinstance(item, float):
            exact = f"{item:.15g}"
            padded = exact if decimals is None else f"{item:.{decimals}f}"
            return padded if float(padded) == float(exact) else exact
        return item if isinstance(item, str) else "" if item is None else as_json(item)

    def line(row: list[Any]) -> str:
        return "| " + " | ".join(spelt(cell).replace("|", r"\|").replace("\n", " ") for cell in row) + " |"

    value: Any = declared.value
    if declared.type == "table":
        return "\n".join(map(line, [value["columns"], ["---"] * len(value["columns"]), *value["rows"]]))
    return ", ".join(map(spelt, value)) if declared.type == "list" else spelt(value)
