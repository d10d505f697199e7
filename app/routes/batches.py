"""A batch's files: their results, and reviews."""

from uuid import UUID

from app.context import transaction
from app.routing import Count, Paging, route
from datamill.models.base import Page
from datamill.models.batches import Item, ItemStatus, Review
from store import items, journal, runs
from workers.batches import review_item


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
