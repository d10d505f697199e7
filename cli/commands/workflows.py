"""Running workflows, and keeping their definitions."""

from pathlib import Path
from typing import Any
from uuid import UUID

import click

from cli.commands import options
from cli.commands.starting import start
from cli.connection import connected
from cli.terminal import say, say_list

DEFINITION_SUFFIXES = (".json", ".yaml", ".yml")
definition_file = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("definition")
@options.paths
@click.option(
    "--var",
    "variables",
    multiple=True,
    metavar="NAME=VALUE",
    callback=options.pairs,
    help="Replaces {{NAME}}.",
)
@options.scopes
@options.model
@options.workspace
@options.budget
@options.following
def workflow(definition: str, paths: tuple[Path, ...], workspace: UUID | None, **given: Any) -> None:
    """Run a workflow.

    DEFINITION is a .json, .yaml or .yml file, or the name of a saved one. Steps that are assigned to an
    agent work from the FILEs or, with none, from all the files of the workspace.
    """
    from datamill.definitions import read_definition
    from datamill.models.workflows import WorkflowRequest

    is_file = definition.lower().endswith(DEFINITION_SUFFIXES)
    given["definition"] = read_definition(Path(definition)) if is_file else definition
    start(WorkflowRequest, given, paths, workspace, needs_model=True)


@click.command()
@options.run_id
@options.as_json
def outputs(run_id: UUID, as_json: bool) -> None:
    """Show every step or iteration of a workflow: its status, its time and its whole output."""
    from cli.kinds.workflow import heading

    with connected() as client:
        results = client.outputs(run_id)
    parts = (
        f"== {heading(each)}\n{each.error.message if each.error else each.output or ''}" for each in results
    )
    say_list(as_json, results, parts, "")


@click.group()
def workflows() -> None:
    """Keep workflow definitions, to run them by name."""


@workflows.command("save")
@click.argument("name")
@click.argument("path", metavar="FILE", type=definition_file)
@options.workspace
@options.as_json
def save_workflow(name: str, path: Path, workspace: UUID | None, as_json: bool) -> None:
    """Save a definition, in place of any that has this name."""
    from datamill.definitions import read_definition

    if name.lower().endswith(DEFINITION_SUFFIXES):
        raise click.UsageError(f"{name} would be taken for a file. The name comes first, then the file.")
    definition = read_definition(path)
    with connected(workspace) as client:
        saved = client.saved.save_workflow(name, definition)
    say(saved.model_dump_json(indent=2) if as_json else f"Saved the workflow {name}.")


@workflows.command("list")
@options.workspace
@options.as_json
def list_workflows(workspace: UUID | None, as_json: bool) -> None:
    """List the saved definitions. The JSON has each whole."""
    with connected(workspace) as client:
        found = list(client.saved.workflows())
    lines = (
        f"{each.name}  {each.definition['pattern']}, {len(each.definition['steps'])} step(s)"
        for each in found
    )
    say_list(as_json, found, lines, "None yet. Save one with `datamill workflows save`.")


@workflows.command("delete")
@click.argument("name")
@options.workspace
def delete_workflow(name: str, workspace: UUID | None) -> None:
    """Delete a definition. Its runs stay."""
    with connected(workspace) as client:
        client.saved.delete_workflow(name)


COMMANDS: list[click.Command] = [workflow, outputs, workflows]
