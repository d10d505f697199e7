"""Uploaded files, and what the readers made of them."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import JsonValue

from datamill.models.base import Page, Resource


class File(Resource):
    id: UUID
    workspace_id: UUID
    name: str
    size: int
    sha256: str
    container_id: UUID | None
    created_at: datetime


class Rejected(Resource):
    name: str
    reason: str


class Uploaded(Resource):
    files: list[File]
    rejected: list[Rejected]


class FileDescription(Resource):
    """`text` is what a model is shown, and `details` has the same as data. Both are empty until `ready`."""

    ready: bool
    text: str = ""
    error: str | None = None
    details: dict[str, Any] = {}


class TextPage(Resource):
    """`method` is `text`, `ocr` or `unreadable`, which comes with a `reason`."""

    number: int
    text: str
    method: str
    reason: str | None
    width: float | None
    height: float | None
    words: list[dict[str, Any]] | None = None


class Rows(Page[list[JsonValue]]):
    columns: list[str]
    total: int
