"""Recipes: keeping, running and repairing them."""

from pathlib import Path
from typing import Any
from uuid import UUID

import click

from cli.commands import options
from cli.commands.starting import see_through, start
from cli.connection import connected
from cli.terminal import say, say_list


@click.group()
def recipes() -> None:
    """Keep verified analyses, to run them on other files with no model."""


@recipes.command("save")
@click.argument("name")
@options.run_id
def save_recipe(name: str, run_id: UUID) -> None:
    """Save a verified analysis, in place of any recipe that has this name."""
    with connected() as client:
        recipe = client.saved.save_recipe(name, run_id)
    say(f"Saved the recipe {name}. It relies on:")
    for shape in recipe.inputs:
        columns = [f"{name} ({kind})" for table in shape.tables for name, kind in table.columns.items()]
        say(f"  {shape.name}: {', '.join(columns) or shape.format}")


@recipes.command("run")
@click.argument("recipe", metavar="NAME")
@options.paths
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="OLD=NEW",
    callback=options.pairs,
    help="The file for an input.",
)
@options.workspace
@options.following
def run_recipe(paths: tuple[Path, ...], workspace: UUID | None, **given: Any) -> None:
    """Run a recipe on files of the same shape."""
    from datamill.models.runs import ScriptRequest

    start(ScriptRequest, given, paths, workspace, needs_model=False)


@recipes.command("list")
@options.workspace
@options.as_json
def list_recipes(workspace: UUID | None, as_json: bool) -> None:
    """List the recipes. The JSON has each script."""
    with connected(workspace) as client:
        found = list(client.saved.recipes())
    lines = (f"{each.name}  {' '.join(each.question.split()):.100}" for each in found)
    say_list(as_json, found, lines, "None yet. Save one with `datamill recipes save`.")


@recipes.command("delete")
@click.argument("name")
@options.workspace
def delete_recipe(name: str, workspace: UUID | None) -> None:
    """Delete a recipe. Its runs stay."""
    with connected(workspace) as client:
        client.saved.delete_recipe(name)


@click.command()
@options.run_id
@options.model
@options.budget
@options.following
def repair(
    run_id: UUID, model: str | None, as_json: bool, out: Path | None, detach: bool, **budget: Any
) -> None:
    """Have an analysis adapt a recipe to the files that it did not fit."""
    with connected(needs_model=True, lasting=detach) as client:
        run = client.repair(run_id, model=model, budget=budget)
        see_through(client, run, as_json=as_json, out=out, detach=detach)


COMMANDS: list[click.Command] = [recipes, repair]
