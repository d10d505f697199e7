"""Starting a task, and listing its tools."""

from pathlib import Path
from typing import Any
from uuid import UUID

import click

from cli.commands import options
from cli.commands.starting import start
from cli.connection import connected
from cli.terminal import say_list


@click.command()
@click.argument("objective")
@options.paths
@click.option(
    "--criterion", "-c", "criteria", multiple=True, required=True, help="What the output must meet."
)
@options.scopes
@click.option("--profile", help="A saved profile, with instructions and the tools allowed.")
@click.option("--max-depth", type=int, default=2, show_default=True, help="How deep sub-tasks may nest.")
@options.memory
@options.model
@options.workspace
@options.budget
@options.following
def task(paths: tuple[Path, ...], workspace: UUID | None, **given: Any) -> None:
    """Pursue an objective with tools, until a critic accepts the output.

    With no --scope it has no tools. With no FILE, it is given all the files of the workspace.
    """
    from datamill.models.tasks import TaskRequest

    start(TaskRequest, given, paths, workspace, needs_model=True)


@click.command()
@options.as_json
def tools(as_json: bool) -> None:
    """List the tools, each with the scope that grants it."""
    with connected() as client:
        found = list(client.tools())
    lines = (f"{each.name:18} {each.scope:14} {each.description.splitlines()[0]}" for each in found)
    say_list(as_json, found, lines, "")


COMMANDS = [task, tools]
