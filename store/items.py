"""A batch's items. An item's status and result are its child's until it is given its own, so they change
in the very commit that ends the child."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import (
    ARRAY,
    Connection,
    Integer,
    Select,
    any_,
    bindparam,
    case,
    cast,
    func,
    null,
    select,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from datamill.models.base import Page
from datamill.models.batches import Counts, Item, ItemStatus, Reviewed
from store.database import query
from store.encoding import storable
from store.errors import NotFound
from store.files import Content
from store.paging import Window, page
from store.tables import items, runs

_child, _batch = runs.alias("child"), runs.alias("batch")
_JOINED = items.join(_batch, _batch.c.id == items.c.run_id).outerjoin(_child, _child.c.id == items.c.child_id)
_STATUS = func.coalesce(
    items.c.status,
    case(
        (_child.c.id.is_(None), case((_batch.c.status == "cancelled", "cancelled"), else_="queued")),
        (_child.c.stop_reason.in_(["needs_review", "unverified"]), "needs_review"),
        (_child.c.status.in_(["paused", "needs_human"]), "running"),
        else_=_child.c.status,
    ),
).label("status")
# A child that parses many files has a result although one of them failed.
_RESULT = case((items.c.error.is_(None), func.coalesce(items.c.result, _child.c.result))).label("result")
_ITEMS = select(
    *items.c["number", "reused_from", "review"],
    items.c.name.label("file"),
    _child.c.id.label("run_id"),
    func.coalesce(items.c.error, _child.c.error).label("error"),
    _STATUS,
    _RESULT,
).select_from(_JOINED)
_SETTLE = update(items).filter_by(run_id=bindparam("batch"), number=bindparam("item"), review=null())


class Waiting(NamedTuple):
    number: int
    name: str
    fingerprint: str | None


def _these(run_id: UUID, numbers: Sequence[int]) -> Any:
    return (items.c.run_id == run_id) & (items.c.number == any_(cast(list(numbers), ARRAY(Integer))))


def add_items(
    connection: Connection, workspace_id: UUID, run_id: UUID, rows: Sequence[dict[str, Any]]
) -> None:
    owner = {"workspace_id": workspace_id, "run_id": run_id}
    connection.execute(insert(items).on_conflict_do_nothing(), [owner | row for row in rows])


def count_items(connection: Connection, run_id: UUID) -> Counts:
    counted = select(_STATUS, func.count(), func.count(items.c.reused_from)).select_from(_JOINED)
    rows = connection.execute(counted.where(items.c.run_id == run_id).group_by(_STATUS)).all()
    totals = {"total": sum(row[1] for row in rows), "reused": sum(row[2] for row in rows)}
    return Counts(**{status: count for status, count, _ in rows}, **totals)


def list_items(
    connection: Connection, run_id: UUID, window: Window, status: ItemStatus | None = None
) -> Page[Item]:
    listed = _ITEMS.where(items.c.run_id == run_id, *([_STATUS.in_([status])] if status else []))
    rows, cursor = page(connection, listed, items.c.number, window)
    return Page[Item](items=[Item.model_validate(row) for row in rows], next=cursor)


def get_item(connection: Connection, run_id: UUID, number: int, *, lock: bool = False) -> Item:
    found = _ITEMS.where(_these(run_id, [number]))
    row = connection.execute(found.with_for_update(of=items) if lock else found).mappings().first()
    if not row:
        raise NotFound("item")
    return Item.model_validate(row)


def contents_of(connection: Connection, run_id: UUID, numbers: Sequence[int]) -> dict[int, Content]:
    rows = connection.execute(
        select(items.c.number, *items.c[*Content._fields]).where(_these(run_id, numbers))
    )
    return {number: Content(*content) for number, *content in rows}


def put_review(connection: Connection, run_id: UUID, number: int, review: Reviewed) -> None:
    status = "succeeded" if review.accepted else "needs_review"
    reviewed = {"review": storable(review.model_dump(mode="json")), "status": status}
    connection.execute(update(items).where(_these(run_id, [number])).values(reviewed))


def settle(connection: Connection, run_id: UUID, outcomes: Sequence[dict[str, Any]]) -> None:
    """Give items a `status`, a `result` and an `error` of their own, each by its `number`."""
    # A statement for each, by its key. As one join, a plan made for a small batch reads all of a large one.
    blank = {"batch": run_id, "result": None, "error": None}
    if rows := [blank | storable(outcome) for outcome in outcomes]:
        connection.execute(_SETTLE, [{"item": row.pop("number"), **row} for row in rows])


def reopen_failed(connection: Connection, run_id: UUID) -> None:
    failed = select(items.c.number).select_from(_JOINED).where(items.c.run_id == run_id, _STATUS == "failed")
    ran = items.c.child_id.is_not(None)  # One that was refused before it ran would only be refused again.
    cleared = dict.fromkeys(["child_id", "wave", "status", "result", "error"], null())
    connection.execute(
        update(items).where(_these(run_id, list(connection.scalars(failed))), ran).values(cleared)
    )


def _waiting(run_id: UUID, wave: int) -> Select[Any]:
    """This wave's own assignments count as not made, since its step may be starting over."""
    unassigned = items.c.wave.is_(None) | (items.c.wave == wave)
    return select(*items.c[*Waiting._fields]).where(
        items.c.run_id == run_id, items.c.status.is_(None), unassigned
    )


def reuse(connection: Connection, workspace_id: UUID, run_id: UUID, wave: int) -> list[str]:
    """Copy results from the same work done before in this workspace. Gives the blobs that they name."""
    waiting = _waiting(run_id, wave).where(items.c.fingerprint.is_not(None)).subquery("waiting")
    same = [items.c.workspace_id == workspace_id, items.c.fingerprint == waiting.c.fingerprint]
    done = select(items.c.run_id, items.c.review, _STATUS, _RESULT).select_from(_JOINED)
    best = done.where(*same, _STATUS.in_(["succeeded", "needs_review"]))
    earlier = best.order_by(items.c.review["at"].as_string().desc().nulls_last()).limit(1).lateral("earlier")
    found = select(waiting.c.number, earlier).select_from(waiting.join(earlier, true())).cte("found")
    copied = {
        "reused_from": found.c.run_id,
        **{name: found.c[name] for name in ("status", "result", "review")},
    }
    statement = update(items).where(items.c.run_id == run_id, items.c.number == found.c.number).values(copied)
    listed = connection.scalars(statement.returning(items.c.result["artifacts"]))
    return [artifact["sha256"] for artifacts in listed for artifact in artifacts or []]


def waiting_items(connection: Connection, run_id: UUID, wave: int, limit: int) -> list[Waiting]:
    rows = connection.execute(_waiting(run_id, wave).order_by(items.c.number).limit(limit))
    return [Waiting._make(row) for row in rows]


def assign(connection: Connection, run_id: UUID, wave: int, children: dict[int, UUID]) -> None:
    query(
        connection,
        "assign_items",
        run_id=run_id,
        wave=wave,
        numbers=list(children),
        ids=list(children.values()),
    )
