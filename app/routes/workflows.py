"""Saved workflow definitions and profiles."""

from uuid import UUID

from app.context import transaction, user_id
from app.routing import InWorkspace, route
from datamill.models.base import Label, Page
from datamill.models.workflows import Profile, SavedWorkflow, SaveProfile, SaveWorkflow
from store import accounts
from store.saved import PROFILES, WORKFLOWS
from workers import granting, workflows


class SavedQuery(InWorkspace):
    name: Label | None = None


@route("POST", "/api/workflows")
def save_workflow(body: SaveWorkflow) -> SavedWorkflow:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), body.workspace_id)
        return workflows.save_workflow(connection, workspace.id, body)


@route("GET", "/api/workflows")
def list_workflows(query: SavedQuery) -> Page[SavedWorkflow]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return WORKFLOWS.list(connection, workspace.id, query.window, query.name)


@route("GET", "/api/workflows/<uuid:definition_id>")
def get_workflow(definition_id: UUID) -> SavedWorkflow:
    with transaction() as connection:
        return WORKFLOWS.get(connection, definition_id)


@route("DELETE", "/api/workflows/<uuid:definition_id>", 204)
def delete_workflow(definition_id: UUID) -> None:
    with transaction() as connection:
        WORKFLOWS.delete(connection, definition_id)


@route("POST", "/api/profiles")
def save_profile(body: SaveProfile) -> Profile:
    granting.check_tools(body.allowed_tools or [])
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), body.workspace_id)
        return PROFILES.save(
            connection, workspace.id, body.name, body.model_dump(exclude={"name", "workspace_id"})
        )


@route("GET", "/api/profiles")
def list_profiles(query: SavedQuery) -> Page[Profile]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return PROFILES.list(connection, workspace.id, query.window, query.name)


@route("GET", "/api/profiles/<uuid:profile_id>")
def get_profile(profile_id: UUID) -> Profile:
    with transaction() as connection:
        return PROFILES.get(connection, profile_id)


@route("DELETE", "/api/profiles/<uuid:profile_id>", 204)
def delete_profile(profile_id: UUID) -> None:
    with transaction() as connection:
        PROFILES.delete(connection, profile_id)
