"""A table, or the part of one that is on one page."""

from dataclasses import dataclass, field

from documents.readers.cells import Cell

Span = tuple[float, float]


@dataclass
class Piece:
    cells: list[Cell]
    columns: list[Span]
    top: float
    bottom: float
    ruled: bool
    above: list[str] = field(default_factory=list)  # The page's lines over it, from the top.
    below: list[str] = field(default_factory=list)
    title: str | None = None


def overlapped(columns: list[Span], x0: float, x1: float) -> list[int]:
    return [index for index, (left, right) in enumerate(columns) if left < x1 and x0 < right]
