"""What is known of a file once it is read. Nothing here depends on the file's name."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

# Part of the cache key: raise it whenever a reader's result changes.
VERSION = 4


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(slots=True)
class Word:
    """A word and its box, from the page's top left corner, in the unit of the page's width and height."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float

    # A file has up to millions of words, and a model would take five times as long to make.
    __pydantic_config__ = Model.model_config

    def model_dump(self) -> dict[str, Any]:
        return {"text": self.text, "x0": self.x0, "y0": self.y0, "x1": self.x1, "y1": self.y1}


class Page(Model):
    number: int  # From 1.
    text: str
    method: Literal["text", "ocr", "unreadable"] = "text"
    reason: str | None = None  # Why the page is unreadable.
    width: float | None = None
    height: float | None = None


class Column(Model):
    name: str
    type: str  # int, float, bool, date, datetime, duration, time, text, empty, list of ..., object
    nulls: int = 0
    empty_lists: int = 0
    distinct: int | None = None  # None when there are too many to count.
    minimum: str | None = None
    maximum: str | None = None
    samples: list[str] = []  # Every value, when there are `distinct` of them.
    oddities: list[str] = []


class Table(Model):
    selector: str | int  # The second argument of `load_table`.
    title: str | None = None
    page: int | None = None
    rows: int
    column_count: int
    columns: list[Column]  # In a very wide table, only the first ones.
    other_columns: list[str] = []  # Names of the columns after those.
    preview: list[list[str]] = []  # Every row of a small table, else the first few.
    notes: list[str] = []  # Lines around the table that are not data, as written.
    total_count: int = 0
    totals: list[str] = []  # The first total rows, as written.
    oddities: list[str] = []


class Description(Model):
    version: int = VERSION
    format: str
    size: int = 0  # Bytes.
    error: str | None = None
    warnings: list[str] = []
    table_count: int = 0
    tables: list[Table] = []  # Of very many tables, only the first ones.
    shape: str | None = None  # Equal for files with the same tables and columns.
    pages: int = 0
    characters: int = 0
    ocr_pages: int = 0
    unreadable_pages: int = 0
    flowing: bool = False  # The pages are pieces of one text, and join with nothing between them.
    outline: list[str] = []
    opening: str = ""
    members: list[str] = []

    def render(self, name: str) -> str:
        """The text that models and people read, for a file called `name`."""
        from documents.rendering import render

        return render(self, name)
