"""What the readers made of a file: its description, its text and its tables."""

from uuid import UUID

from flask import Response
from pydantic import Field

from app.context import transaction, web
from app.routing import Count, Paging, json_response, route
from datamill.models.base import Page
from datamill.models.files import File, FileDescription, Rows, TextPage
from documents.bundle import Bundle
from documents.models import VERSION, Description
from store import files
from store.errors import Conflict, NotFound
from store.files import Content
from store.readings import Key, Reading, Shelf


class PagesQuery(Paging[Count]):
    limit: int = Field(default=20, ge=1, le=100)
    words: bool = False


@route("GET", "/api/files/<uuid:file_id>/description", also=[202])
def describe_file(file_id: UUID) -> FileDescription | Response:
    file, reading = _reading(file_id)
    if not reading:
        return json_response(FileDescription(ready=False), 202)
    description = Description(**reading.description)
    text = description.render(file.name)
    return FileDescription(ready=True, text=text, error=description.error, details=reading.description)


@route("GET", "/api/files/<uuid:file_id>/pages")
def list_pages(file_id: UUID, query: PagesQuery) -> Page[TextPage]:
    start = query.cursor or 0
    with _bundle(file_id) as bundle:
        pages = [TextPage(**dict(page)) for page in bundle.pages(start, query.limit)]
        for page in pages if query.words else []:
            page.words = [word.model_dump() for word in bundle.words(page.number)]
        return Page[TextPage](items=pages, next=_next(start, query.limit, bundle.description.pages))


@route("GET", "/api/files/<uuid:file_id>/tables/<int:index>")
def list_rows(file_id: UUID, index: int, query: Paging[Count]) -> Rows:
    start = query.cursor or 0
    with _bundle(file_id) as bundle:
        if index >= bundle.description.table_count:
            raise NotFound("table")
        rows, total = bundle.rows(index, start, query.limit), bundle.catalog()[index].rows
        return Rows(
            columns=bundle.columns(index), total=total, items=rows, next=_next(start, query.limit, total)
        )


def _next(start: int, limit: int, total: int) -> str | None:
    return str(start + limit) if start + limit < total else None


def _reading(file_id: UUID) -> tuple[File, Reading | None]:
    with transaction() as connection:
        file = files.get_file(connection, file_id)
        key = Key.of(Content(file.name, file.sha256, file.size))
        reading = Shelf(file.workspace_id, VERSION).find(connection, [key]).get(key)
    if not reading:
        web().broker.hurry_reading(file_id)
    return file, reading


def _bundle(file_id: UUID) -> Bundle:
    file, reading = _reading(file_id)
    if not reading:
        raise Conflict("The file is still being read. Ask again when its description is ready.")
    if reading.description["error"] or not reading.bundle:
        raise Conflict(f"{file.name} could not be read. {reading.description['error']}")
    return Bundle(web().blobs.path(file.workspace_id, reading.bundle))
