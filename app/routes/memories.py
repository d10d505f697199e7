"""A workspace's memories and recipes, and the tools that tasks may use."""

from uuid import UUID

from agents.tools.registry import registry
from app.context import desk, transaction, user_id
from app.routes.workflows import SavedQuery
from app.routing import InWorkspace, route
from datamill.models.base import Page
from datamill.models.memories import Memory, MemoryKind, SaveFact
from datamill.models.recipes import Recipe, Repair, SaveRecipe
from datamill.models.runs import Run
from datamill.models.tasks import ToolInfo
from store import accounts, memories
from store.memories import NewMemory
from store.saved import RECIPES
from workers import recipes
from workers.submission import Submissions


class MemoriesQuery(InWorkspace):
    kind: MemoryKind | None = None


@route("GET", "/api/tools")
def list_tools() -> Page[ToolInfo]:
    return Page[ToolInfo](items=[tool.info for tool in registry().values()])


@route("POST", "/api/memories")
def save_fact(body: SaveFact) -> Memory:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), body.workspace_id)
        saved = memories.add(connection, workspace.id, NewMemory("fact", body.text))
        assert saved, "a fact needs no file"
        return saved


@route("GET", "/api/memories")
def list_memories(query: MemoriesQuery) -> Page[Memory]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return memories.list_memories(connection, workspace.id, query.window, query.kind)


@route("DELETE", "/api/memories/<uuid:memory_id>", 204)
def delete_memory(memory_id: UUID) -> None:
    with transaction() as connection:
        memories.delete_memory(connection, memory_id)


@route("POST", "/api/recipes")
def save_recipe(body: SaveRecipe) -> Recipe:
    with transaction() as connection:
        return recipes.save_recipe(connection, body)


@route("GET", "/api/recipes")
def list_recipes(query: SavedQuery) -> Page[Recipe]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return RECIPES.list(connection, workspace.id, query.window, query.name)


@route("DELETE", "/api/recipes/<uuid:recipe_id>", 204)
def delete_recipe(recipe_id: UUID) -> None:
    with transaction() as connection:
        RECIPES.delete(connection, recipe_id)


@route("POST", "/api/runs/<uuid:run_id>/repair", 202)
def repair_run(run_id: UUID, body: Repair) -> Run:
    return desk(Submissions).repair(run_id, body)
