"""A batch's files: their results, and reviews."""

import time
from uuid import UUID

from flask import Response

from app.context import transaction, web
from app.routing import Count, Paging, download, route
from datamill.models.base import Page
from datamill.models.batches import Item, ItemStatus, Review
from documents.bundle import Bundle
from documents.models import VERSION
from store import items, journal, runs
from store.errors import Conflict, NotFound, Overloaded
from store.readings import Key, Shelf
from workers.batches import review_item

DRAW_SECONDS = 20


class ItemsQuery(Paging[Count]):
    status: ItemStatus | None = None


@route("GET", "/api/runs/<uuid:run_id>/items")
def list_items(run_id: UUID, query: ItemsQuery) -> Page[Item]:
    with transaction() as connection:
        journal.position(connection, run_id)
        return items.list_items(connection, run_id, query.window, query.status)


@route("GET", "/api/runs/<uuid:run_id>/items/<int(max=1000000000):number>")
def get_item(run_id: UUID, number: int) -> Item:
    with transaction() as connection:
        return items.get_item(connection, run_id, number)


@route("POST", "/api/runs/<uuid:run_id>/items/<int(max=1000000000):number>/review")
def review(run_id: UUID, number: int, body: Review) -> Item:
    with transaction() as connection:
        return review_item(connection, runs.get_run(connection, run_id), number, body)


@route(
    "GET",
    "/api/runs/<uuid:run_id>/items/<int(max=1000000000):number>/pages/<int(max=1000000):page>",
    sends=["image/jpeg"],
)
def get_page_picture(run_id: UUID, number: int, page: int) -> Response:
    """A page of a PDF or an image, as JPEG. `Page-Size` is its width and height, in the unit of boxes."""
    with transaction() as connection:
        workspace_id = runs.get_summary(connection, run_id).workspace_id
        keys = [Key.of(content) for content in items.contents_of(connection, run_id, [number]).values()]
        found = Shelf(workspace_id, VERSION).find(connection, keys)
    for key, (about, bundle) in found.items():
        if bundle and about["format"] in ("pdf", "image") and 1 <= page <= about["pages"]:
            picture = _drawn(workspace_id, key.sha256, about["format"], page)
            response = download(web().blobs.path(workspace_id, picture), f"page-{page}.jpg", "image/jpeg")
            with Bundle(web().blobs.path(workspace_id, bundle)) as opened:
                (shown,) = opened.pages(page - 1, 1)
            response.headers["Page-Size"] = f"{shown.width} {shown.height}"
            return response
    raise NotFound("page with a picture")


def _drawn(workspace_id: UUID, sha256: str, format: str, page: int) -> str:
    deadline = time.monotonic() + DRAW_SECONDS
    while (picture := web().broker.picture(workspace_id, sha256, format, page)) is None:
        if time.monotonic() > deadline:
            raise Overloaded("No compute worker was free to draw the page. Try again.", 2)
        time.sleep(0.03)
    if not picture:
        raise Conflict("This page cannot be drawn. Download the file to see it.")
    return picture
