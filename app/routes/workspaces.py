"""Workspaces."""

from uuid import UUID

import gevent

from app.context import transaction, user_id, web
from app.routing import Paging, route
from datamill.models.accounts import Named, Workspace
from datamill.models.base import Page
from store import accounts


@route("POST", "/api/workspaces", 201)
def create_workspace(body: Named) -> Workspace:
    with transaction() as connection:
        return accounts.add_workspace(connection, user_id(), body.name)


@route("GET", "/api/workspaces")
def list_workspaces(query: Paging[UUID]) -> Page[Workspace]:
    with transaction() as connection:
        return accounts.list_workspaces(connection, user_id(), query.window)


@route("GET", "/api/workspaces/<uuid:workspace_id>")
def get_workspace(workspace_id: UUID) -> Workspace:
    with transaction() as connection:
        return accounts.get_workspace(connection, user_id(), workspace_id)


@route("DELETE", "/api/workspaces/<uuid:workspace_id>", 204)
def delete_workspace(workspace_id: UUID) -> None:
    with transaction() as connection:
        accounts.delete_workspace(connection, user_id(), workspace_id)
    gevent.get_hub().threadpool.apply(web().blobs.remove_workspace, (workspace_id,))
