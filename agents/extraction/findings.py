"""What was found, as a tree in the shape of the data, with each value's evidence and doubt."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from agents.extraction.fields import Field, Path, pointer
from agents.extraction.shapes import passed_over
from datamill.models.extraction import Evidence, Issue, IssueCode

Spot = tuple[int, int]  # A line's number, and a column.


class Doubt(BaseModel):
    code: IssueCode
    message: str


class Node(BaseModel):
    """An object has `fields`, an array `rows`, and any other value but null has `evidence`."""

    fields: dict[str, "Node"] | None = None
    rows: list["Node"] | None = None
    value: Any = None
    evidence: Evidence | None = None
    spot: Spot | None = None  # Where the value itself is printed.
    doubt: Doubt | None = None

    @property
    def is_null(self) -> bool:
        return self.fields is None and self.rows is None and self.value is None

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, "Node"]]:
        yield path, self
        for name, child in (self.fields or {}).items():
            yield from child.walk((*path, name))
        for position, child in enumerate(self.rows or ()):
            yield from child.walk((*path, position))

    def spots(self) -> set[Spot]:
        """Those of its own values, without those of the rows within it."""
        own = {self.spot} if self.spot else set()
        return own.union(*(child.spots() for child in (self.fields or {}).values()))

    def data(self, field: Field) -> Any:
        if self.fields is not None:
            given = {name: child.data(field.child(name)) for name, child in self.fields.items()}
            return dict.fromkeys(field.properties) | given
        return self.value if self.rows is None else [row.data(field.child(0)) for row in self.rows]


class Findings(BaseModel):
    """`shapes` has the lines that look like rows. `used` are those quoted, or left out on purpose."""

    root: Node
    shapes: dict[int, str] = {}
    used: list[int] = []

    def issues(self) -> list[Issue]:
        used, issues = set(self.used), []
        for path, node in self.root.walk():
            doubt = node.doubt
            rows = {line for row in node.rows or () for line, _ in row.spots()}
            if not doubt and (left := passed_over(self.shapes, rows, used)):
                lines = ", ".join(map(str, left[:20]))
                doubt = Doubt(code="rows", message=f"Lines that look like its rows were left out: {lines}.")
            if doubt:
                at = pointer(path)
                issues.append(Issue(code=doubt.code, pointer=at, message=f"{at}: {doubt.message}"))
        return issues
