"""Webhooks."""

from uuid import UUID

from app.context import transaction, user_id
from app.routing import Count, InWorkspace, Paging, route
from datamill.models.base import Page
from datamill.models.webhooks import AddWebhook, Delivery, NewWebhook, Webhook
from store import accounts, webhooks


@route("POST", "/api/webhooks", 201)
def add_webhook(body: AddWebhook) -> NewWebhook:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), body.workspace_id)
        return webhooks.add_webhook(connection, workspace.id, str(body.url))


@route("GET", "/api/webhooks")
def list_webhooks(query: InWorkspace) -> Page[Webhook]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return webhooks.list_webhooks(connection, workspace.id, query.window)


@route("GET", "/api/webhooks/<uuid:webhook_id>/deliveries")
def list_deliveries(webhook_id: UUID, query: Paging[Count]) -> Page[Delivery]:
    with transaction() as connection:
        return webhooks.list_deliveries(connection, webhook_id, query.window)


@route("DELETE", "/api/webhooks/<uuid:webhook_id>", 204)
def delete_webhook(webhook_id: UUID) -> None:
    with transaction() as connection:
        webhooks.delete_webhook(connection, webhook_id)
