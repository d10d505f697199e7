"""Checking what a task, a workflow or a profile is granted: scopes and tools."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from agents.tools.registry import registry
from datamill.models.tasks import TaskRequest
from store.database import Connection
from store.errors import Invalid
from store.saved import PROFILES


def task_input(connection: Connection, workspace_id: UUID, request: TaskRequest) -> dict[str, Any]:
    """With its own copy of the profile, which later edits cannot change."""
    check_scopes(request.scopes)
    if not (name := request.profile):
        return request.input()
    profile = PROFILES.named(connection, workspace_id, name)
    if request.model and profile.model_tier:
        raise Invalid(f"The profile {name!r} sets a model tier, which `model` would override. Leave one out.")
    own = {"instructions": profile.instructions, "allowed_tools": profile.allowed_tools}
    return request.input() | own | {"tier": profile.model_tier}


def check_scopes(scopes: Collection[str]) -> None:
    _check_known("scope", scopes, {tool.scope for tool in registry().values()})


def check_tools(names: Collection[str]) -> None:
    _check_known("tool", names, registry().keys())


def _check_known(noun: str, given: Collection[str], known: Collection[str]) -> None:
    if unknown := set(given).difference(known):
        raise Invalid(f"There is no {noun} {min(unknown)!r}. There are: {', '.join(sorted(known))}.")
