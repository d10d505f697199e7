"""Starting a research run."""

from pathlib import Path
from typing import Any
from uuid import UUID

import click

from cli.commands import options
from cli.commands.starting import start


@click.command()
@click.argument("question")
@options.paths
@click.option("--guidelines", help="Wishes about the report, such as its reader or its length.")
@click.option("--breadth", type=int, help="The most sub-questions in the first round: 2 to 8.  [default: 8]")
@click.option("--refinements", type=int, help="Rounds that ask what the draft lacks: 0 to 5.  [default: 1]")
@options.model
@options.workspace
@options.budget
@options.following
def research(paths: tuple[Path, ...], workspace: UUID | None, **given: Any) -> None:
    """Write a cited report on an open question about files and folders.

    It saves report.md and report.html. With no FILE, it works from all the files of the workspace.
    """
    from datamill.models.research import ResearchRequest

    start(ResearchRequest, given, paths, workspace, needs_model=True)


COMMANDS = [research]
