"""A workspace's saved workflow definitions, profiles, recipes and evaluations, by name."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar
from uuid import UUID

from datamill.errors import DatamillError
from datamill.models.base import Page
from datamill.models.evaluations import Evaluation
from datamill.models.recipes import Recipe, SaveRecipe
from datamill.models.workflows import ModelTier, Profile, SavedItem, SavedWorkflow, SaveProfile, SaveWorkflow
from datamill.transport import Transport

EVALUATIONS = "/api/eval/evaluations"
Item = TypeVar("Item", bound=SavedItem)


def loaded(definition: Any) -> Any:
    if not isinstance(definition, Path):
        return definition
    try:
        from datamill.definitions import read_definition  # Most commands have no use for a YAML parser.
    except ImportError:
        raise DatamillError(
            "To read a definition's file, install PyYAML. Or give the definition itself."
        ) from None
    return read_definition(definition)


class Saved:
    """Saving under a name that is taken replaces what had it. Runs that have started are not changed."""

    def __init__(self, transport: Transport, workspace_id: UUID | None) -> None:
        self._transport, self._here = transport, {"workspace_id": workspace_id}

    def save_workflow(self, name: str, definition: Any) -> SavedWorkflow:
        body = SaveWorkflow.model_validate({"name": name, "definition": loaded(definition), **self._here})
        return self._transport.call(SavedWorkflow, "POST", "/api/workflows", body, repeatable=True)

    def workflows(self) -> Iterator[SavedWorkflow]:
        return self._transport.each(Page[SavedWorkflow], "/api/workflows", self._here)

    def workflow(self, name: str) -> SavedWorkflow:
        return self._named(Page[SavedWorkflow], "workflow", name)

    def delete_workflow(self, name: str) -> None:
        self._transport.send("DELETE", f"/api/workflows/{self.workflow(name).id}")

    def save_profile(
        self,
        name: str,
        instructions: str | None = None,
        model_tier: ModelTier | None = None,
        allowed_tools: list[str] | None = None,
    ) -> Profile:
        given = {"name": name, "instructions": instructions, "model_tier": model_tier}
        body = SaveProfile.model_validate(given | self._here | {"allowed_tools": allowed_tools})
        return self._transport.call(Profile, "POST", "/api/profiles", body, repeatable=True)

    def profiles(self) -> Iterator[Profile]:
        return self._transport.each(Page[Profile], "/api/profiles", self._here)

    def profile(self, name: str) -> Profile:
        return self._named(Page[Profile], "profile", name)

    def delete_profile(self, name: str) -> None:
        self._transport.send("DELETE", f"/api/profiles/{self.profile(name).id}")

    def save_recipe(self, name: str, run_id: UUID | str) -> Recipe:
        body = SaveRecipe.model_validate({"name": name, "run_id": run_id})
        return self._transport.call(Recipe, "POST", "/api/recipes", body, repeatable=True)

    def recipes(self) -> Iterator[Recipe]:
        return self._transport.each(Page[Recipe], "/api/recipes", self._here)

    def recipe(self, name: str) -> Recipe:
        return self._named(Page[Recipe], "recipe", name)

    def delete_recipe(self, name: str) -> None:
        self._transport.send("DELETE", f"/api/recipes/{self.recipe(name).id}")

    def evaluations(self) -> Iterator[Evaluation]:
        return self._transport.each(Page[Evaluation], EVALUATIONS, self._here)

    def evaluation(self, name: str) -> Evaluation:
        return self._named(Page[Evaluation], "evaluation", name, EVALUATIONS)

    def delete_evaluation(self, name: str) -> None:
        self._transport.send("DELETE", f"{EVALUATIONS}/{self.evaluation(name).id}")

    def _named(self, page: type[Page[Item]], noun: str, name: str, path: str = "") -> Item:
        if found := next(
            self._transport.each(page, path or f"/api/{noun}s", self._here | {"name": name}), None
        ):
            return found
        raise DatamillError(f"No {noun} is saved as {name!r} in this workspace. Check the name.")
