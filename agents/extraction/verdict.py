"""The result: the data, its evidence, and every reason for a person to look at it."""

from functools import lru_cache

from agents.extraction.fields import Field, Path, pointer
from agents.extraction.findings import Node
from agents.extraction.rules import Rule
from agents.extraction.schemas import prepared
from agents.extraction.state import Work
from datamill.models.extraction import ExtractionResult, Issue

_rule = lru_cache(maxsize=256)(Rule)


def result(work: Work) -> ExtractionResult:
    schema, root = prepared(work.json_schema), work.found.root
    data = root.data(schema.root)
    unread = [
        Issue(code="unread", message=f"Page {page} has no text to check against. {reason}")
        for page, reason in work.task.source.unread.items()
    ]
    broken = [
        Issue(code="rule", rule=rule, message=failure)
        for rule in work.rules
        if (failure := _rule(rule).failure(data))
    ]
    return ExtractionResult(
        data=data,
        evidence={pointer(path): node.evidence for path, node in root.walk() if node.evidence},
        issues=[*unread, *work.found.issues(), *schema.issues(data), *broken],
    )


def unsound(root: Node, schema: Field) -> list[tuple[Path, Node]]:
    """The required fields that are null or unsupported, each with the object that it belongs in.

    An ambiguous value is not among them: it is read rightly, and another look could only swap it.
    """
    return [
        ((*path, name), node)
        for path, node in root.walk()
        if node.fields is not None
        for name, field in schema.at(path).properties.items()
        if field.required and _is_unsound(node.fields.get(name))
    ]


def described(path: Path, owner: Node) -> str:
    """A row's position means little to a model, so its quote goes with it."""
    quotes = (node.evidence.quote for _, node in owner.walk() if node.evidence and node.evidence.quote)
    row = next(quotes, None) if any(isinstance(step, int) for step in path) else None
    return f"{pointer(path)}, in the row {row!r:.300}" if row else pointer(path)


def _is_unsound(node: Node | None) -> bool:
    return node is None or bool(node.doubt and node.doubt.code == "unsupported")
