"""What is extracted from one file, and what it rests on."""

from typing import Literal

from pydantic import JsonValue

from datamill.models.base import Resource

Support = Literal["quoted", "inferred", "image", "none"]
IssueCode = Literal[
    "unsupported", "image_only", "ambiguous", "missing", "schema", "rule", "rows", "conflict", "unread"
]


class Evidence(Resource):
    """Where a value stands. `inferred` is a judgement on a quote that was found, as for an enum.

    `box` is left, top, right and bottom, from the page's top left corner, in points (in pixels for an image).
    A format without a layout has no box.
    """

    support: Support
    quote: str | None = None
    page: int | None = None
    box: tuple[float, float, float, float] | None = None


class Issue(Resource):
    """A reason for review: about the value at `pointer`, about a `rule`, or else about the whole file."""

    code: IssueCode
    message: str
    pointer: str | None = None
    rule: str | None = None


class ExtractionResult(Resource):
    """`evidence` has the JSON pointer of each value that is not null. With `issues`, it needs review."""

    data: dict[str, JsonValue]
    evidence: dict[str, Evidence] = {}
    issues: list[Issue] = []
