"""Saved recipes, and the repair of one that no longer fits its files."""

from uuid import UUID

from app.context import desk, transaction, user_id
from app.routes.workflows import SavedQuery
from app.routing import route
from datamill.models.base import Page
from datamill.models.recipes import Recipe, Repair, SaveRecipe
from datamill.models.runs import Run
from store import accounts
from store.saved import RECIPES
from workers import recipes
from workers.submission import Submissions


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
