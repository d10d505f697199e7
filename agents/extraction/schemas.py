"""A user's schema: whether it can be used, and whether data fits it."""

import json
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import re2
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators

from agents.extraction.conventions import locale_named
from agents.extraction.fields import Field, pointer
from agents.extraction.inlining import Inliner
from agents.extraction.rules import Rule
from datamill.models.extraction import Issue

MOST_CHARACTERS = 100_000
MOST_RULES = 100
MOST_PATTERNS = 100
PATTERN_BYTES = 1 << 20
FORMATS = FormatChecker(["date", "email", "uuid", "ipv4", "ipv6"])


class Schema:
    """Null stands for a field that the document lacks, so any field that is not required may be null."""

    def __init__(self, given: dict[str, Any]) -> None:
        inliner = Inliner(given)
        inlined = inliner.inline(given)
        named = {"$schema": str(given.get("$schema"))}
        draft = validators.validator_for(named, default=Draft202012Validator)
        try:
            draft.check_schema(inlined, format_checker=None)  # type: ignore[call-arg]
        except SchemaError as error:
            where = pointer(error.absolute_path) or "its root"
            raise ValueError(f"The schema is not valid at {where}: {error.message:.300}") from None
        if len(inliner.patterns) > MOST_PATTERNS:
            raise ValueError(f"The schema has more than {MOST_PATTERNS} different patterns. Split it.")
        for pattern in inliner.patterns:
            _compiled(pattern)
        self.root = Field.of([inlined])
        if self.root.types - {"object"} or not self.root.properties:
            raise ValueError('The schema\'s root must be an object, with its fields under "properties".')
        self._validator = validators.extend(draft, KEYWORDS)(inlined, format_checker=FORMATS)  # type: ignore[no-untyped-call]

    def issues(self, data: Any) -> list[Issue]:
        return [
            Issue(
                code="missing" if error.validator == "required" else "schema",
                pointer=pointer(error.absolute_path),
                message=f"{pointer(error.absolute_path) or 'The data'}: {_ends(error.message)}",
            )
            for error in self._validator.iter_errors(data)
        ]


def check(schema: dict[str, Any], rules: Sequence[str] = (), locale: str | None = None) -> None:
    """Raises `ValueError` with the first fault."""
    example = prepared(schema).root.example()
    if len(rules) > MOST_RULES:
        raise ValueError(f"There are more than {MOST_RULES} rules. Leave some out.")
    for rule in rules:
        Rule(rule).check(example)
    if locale is not None:
        locale_named(locale)


def violations(schema: dict[str, Any], data: Any) -> list[str]:
    return [issue.message for issue in prepared(schema).issues(data)]


def prepared(schema: dict[str, Any]) -> Schema:
    if not isinstance(schema, dict):
        raise ValueError("The schema must be a JSON object.")
    try:
        text = json.dumps(schema, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        if len(text) > MOST_CHARACTERS:
            raise ValueError(f"The schema is longer than {MOST_CHARACTERS:,} characters. Split it.")
        return _prepared(text)
    except RecursionError:
        raise ValueError("The schema is nested too deeply. Flatten it.") from None


@lru_cache(maxsize=32)
def _prepared(text: str) -> Schema:
    return Schema(json.loads(text))


@lru_cache(maxsize=MOST_PATTERNS)
def _compiled(pattern: str) -> Any:
    """RE2 takes time in proportion to the text, whatever the pattern."""
    options = re2.Options()
    options.log_errors, options.max_mem = False, PATTERN_BYTES
    source = re.sub(r"\\u([0-9a-fA-F]{4})|\\.", lambda m: f"\\x{{{m[1]}}}" if m[1] else m[0], pattern)
    try:
        return re2.compile(source, options)
    except re2.error:
        raise ValueError(
            f"The pattern {pattern[:100]!r} is invalid or too large, or it looks ahead or refers back, "
            "which could take for ever. Simplify it."
        ) from None


def _pattern(_: Any, pattern: str, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _compiled(pattern).search(value.encode(errors="replace").decode()):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _properties(validator: Any, named: dict[str, Any], value: Any, schema: Any) -> Iterator[ValidationError]:
    for name, each in value.items() if isinstance(value, dict) else ():
        if each is not None and name in named:
            yield from validator.descend(each, named[name], path=name, schema_path=name)


def _required(_: Any, names: list[str], value: Any, schema: Any) -> Iterator[ValidationError]:
    for name in names if isinstance(value, dict) else ():
        if value.get(name) is None and "null" not in Field.of([schema.get("properties", {}).get(name)]).types:
            yield ValidationError("it is required, but has no value", path=[name])


def _multiple(validator: Any, step: float, value: Any, schema: Any) -> Iterator[ValidationError]:
    """In binary, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _ends(message: str) -> str:
    """jsonschema starts with the whole value, and ends with what is wrong."""
    return message if len(message) < 300 else f"{message[:100]} ... {message[-180:]}"


KEYWORDS = {"pattern": _pattern, "properties": _properties, "required": _required, "multipleOf": _multiple}
