"""A recipe: a verified analysis's script, and the shape of the files that it read."""

from uuid import UUID

from pydantic import Field

from datamill.models.base import Label, Request, Resource
from datamill.models.runs import Budget
from datamill.models.workflows import SavedItem


class SaveRecipe(Request):
    name: Label
    run_id: UUID = Field(description="A verified analysis. The recipe is saved in its workspace.")


class Repair(Request):
    budget: Budget = Field(default_factory=Budget)
    model: Label | None = None


class TableShape(Resource):
    selector: str | int | None = Field(
        description="How the script asks for it. None for a file's only table."
    )
    columns: dict[str, str] = Field(description="The type of each column that the script relies on.")
    with_gaps: list[str] = Field(description="Those of them that had empty cells.")
    exact: bool = Field(description="The script may use columns without naming them, so none may change.")
    figures: list[str] = Field(description="Every column of numbers, since any might be added up unnamed.")
    set_apart: str | None = Field(description="Its title, notes and totals, if the script reads it raw.")


class InputShape(Resource):
    name: str
    format: str
    tables: list[TableShape]
    series: bool = Field(description="It stands for any number of files, which the script finds by itself.")


class Procedure(Resource):
    """All that a run needs of a recipe. It has its own copy, which a later save does not change."""

    name: str
    question: str
    guidelines: str | None
    code: str
    inputs: list[InputShape]
    result_type: str
    result_was_blank: bool


class Recipe(SavedItem, Procedure):
    run_id: UUID = Field(description="The analysis that it was saved from, which may have been deleted.")
