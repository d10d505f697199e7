"""Saving a recipe, and looking one up for a run."""

from typing import Any
from uuid import UUID

from agents.analysis.state import Earlier
from agents.recipes import shapes
from datamill.models.recipes import Procedure, Recipe, SaveRecipe
from datamill.models.results import AnalysisResult
from datamill.models.runs import Run, ScriptRequest
from documents.models import Description
from store import files, runs
from store.database import Connection
from store.errors import Conflict, Invalid
from store.saved import RECIPES
from workers import inputs


def save_recipe(connection: Connection, request: SaveRecipe) -> Recipe:
    run = runs.get_run(connection, request.run_id)
    if (run.kind, run.stop_reason) != ("analysis", "verified"):
        raise Conflict("Only a verified analysis can be saved as a recipe.")
    result = AnalysisResult.model_validate(run.result)
    contents = files.files_of_run(connection, runs.get_stored(connection, run.id).files_of)
    read = inputs.readings_of(connection, run.workspace_id, contents, result.files_read)
    if unread := set(result.files_read).difference(read):
        raise Conflict(f"The reading of {min(unread)} is out of date. Fork the analysis, and save the fork.")
    described = {name: Description(**reading.description) for name, reading in read.items()}
    procedure = Procedure(
        name=request.name,
        question=run.input["question"],
        guidelines=run.input.get("guidelines"),
        code=result.code,
        inputs=shapes.inputs_of(result.code, described),
        result_type=result.declared.type if result.declared else "",
        result_was_blank=shapes.is_blank(result.declared),
    )
    body = procedure.model_dump(exclude={"name"}) | {"run_id": str(run.id)}
    return RECIPES.save(connection, run.workspace_id, request.name, body)


def find_procedure(connection: Connection, workspace_id: UUID, name: str) -> Procedure:
    return Procedure(**dict(RECIPES.named(connection, workspace_id, name)))


def script_input(connection: Connection, workspace_id: UUID, request: ScriptRequest) -> dict[str, Any]:
    if not request.recipe:
        return {"code": request.code}
    recipe = find_procedure(connection, workspace_id, request.recipe)
    names = [shape.name for shape in recipe.inputs if not shape.series]
    if unknown := request.inputs.keys() - names:
        raise Invalid(
            f"The recipe has no input {min(unknown)!r}. It has: {', '.join(names) or 'none by name'}."
        )
    return {"recipe": recipe.model_dump(), "inputs": request.inputs}


def repair_input(run: Run) -> dict[str, Any]:
    """An analysis that is shown the recipe, and what went wrong with it."""
    if (
        run.kind != "script"
        or not run.input.get("recipe")
        or not (run.error or run.stop_reason == "needs_review")
    ):
        raise Conflict("Only a recipe's run that failed or needs review can be repaired.")
    recipe = Procedure(**run.input["recipe"])
    fault = run.error.message if run.error else " ".join((run.result or {})["anomalies"])
    earlier = Earlier(question=recipe.question, answer=None, verified=True, code=recipe.code, fault=fault)
    return {"question": recipe.question, "guidelines": recipe.guidelines, "earlier": earlier.model_dump()}
