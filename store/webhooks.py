"""Webhooks and their deliveries. A trigger adds a delivery in the very commit that adds its event."""

import base64
import secrets
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, delete, func, insert, select, update

from datamill.models.base import Page
from datamill.models.webhooks import Delivery, NewWebhook, Webhook
from store.database import query
from store.errors import Conflict, NotFound
from store.paging import Window, page
from store.tables import deliveries, webhooks

MOST_A_WORKSPACE = 10
# Each is counted from the start of a try, so the first outlasts its timeout.
RETRY_SECONDS = [15, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400]


class Due(NamedTuple):
    id: UUID
    url: str
    secret: str
    type: str
    at: datetime
    data: dict[str, Any]
    run_id: UUID
    workspace_id: UUID
    seq: int


def add_webhook(connection: Connection, workspace_id: UUID, url: str) -> NewWebhook:
    counted = select(func.count()).select_from(webhooks).filter_by(workspace_id=workspace_id)
    if (connection.scalar(counted) or 0) >= MOST_A_WORKSPACE:
        raise Conflict(f"A workspace may have {MOST_A_WORKSPACE} webhooks. Delete one first.")
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    row = insert(webhooks).values(workspace_id=workspace_id, url=url, secret=secret).returning(webhooks)
    return NewWebhook.model_validate(connection.execute(row).mappings().one())


def list_webhooks(connection: Connection, workspace_id: UUID, window: Window) -> Page[Webhook]:
    rows, cursor = page(
        connection, select(webhooks).filter_by(workspace_id=workspace_id), webhooks.c.id, window
    )
    return Page[Webhook](items=[Webhook.model_validate(row) for row in rows], next=cursor)


def delete_webhook(connection: Connection, webhook_id: UUID) -> None:
    if not connection.execute(delete(webhooks).filter_by(id=webhook_id)).rowcount:
        raise NotFound("webhook")


def list_deliveries(connection: Connection, webhook_id: UUID, window: Window) -> Page[Delivery]:
    if not connection.scalar(select(webhooks.c.id).filter_by(id=webhook_id)):
        raise NotFound("webhook")
    listed = select(deliveries).filter_by(webhook_id=webhook_id)
    rows, cursor = page(connection, listed, deliveries.c.number, window, descending=True)
    return Page[Delivery](items=[Delivery.model_validate(row) for row in rows], next=cursor)


def take_due(connection: Connection, limit: int) -> list[Due]:
    """Each is booked for its next try as it is taken, so a sender that dies loses none."""
    return [Due(**row) for row in query(connection, "take_deliveries", limit=limit, waits=RETRY_SECONDS)]


def record(connection: Connection, delivery_id: UUID, outcome: str, delivered: bool) -> None:
    done = {"delivered": True, "due_at": None} if delivered else {}
    connection.execute(update(deliveries).filter_by(id=delivery_id).values(outcome=outcome, **done))
