"""Starting, listing and watching runs."""

import sys
from itertools import islice
from pathlib import Path
from typing import IO, Any
from uuid import UUID

import click

from cli.commands import options
from cli.commands.starting import start
from cli.connection import connected
from cli.terminal import say_list


@click.command()
@click.argument("question")
@options.paths
@click.option("--guidelines", help="Wishes about the answer's format.")
@options.memory
@click.option("--follows", type=click.UUID, help="An earlier analysis to take as context, with its files.")
@options.model
@options.workspace
@options.budget
@options.following
def ask(question: str, paths: tuple[Path, ...], workspace: UUID | None, **given: Any) -> None:
    """Answer a question about files and folders.

    With no FILE, it works from all the files of the workspace.
    """
    from datamill.models.runs import AnalysisRequest

    start(AnalysisRequest, {"question": question, **given}, paths, workspace, needs_model=True)


@click.command()
@click.argument("source", metavar="SCRIPT", type=click.File(encoding="utf-8-sig"))
@options.paths
@options.workspace
@options.max_seconds
@options.following
def script(source: IO[str], paths: tuple[Path, ...], workspace: UUID | None, **given: Any) -> None:
    """Run a Python script over files, in the sandbox, with no model.

    SCRIPT may be - for standard input. With no FILE, it sees all the files of the workspace.
    """
    from datamill.models.runs import ScriptRequest

    try:
        code = source.read()
    except UnicodeDecodeError:
        raise click.UsageError(
            f"{source.name} is not Python in UTF-8. The script comes first, then the files."
        ) from None
    start(ScriptRequest, {"code": code, **given}, paths, workspace, needs_model=False)


@click.command()
@options.run_id
@options.out
@options.as_json
def watch(run_id: UUID, out: Path | None, as_json: bool) -> None:
    """Follow a run from its start, then show its result.

    Ctrl-C leaves the run going.
    """
    from cli.progress import follow
    from cli.report import report

    with connected() as client:
        sys.exit(report(client, follow(client, client.run(run_id)), as_json=as_json, out=out))


@click.command()
@click.option("--status", help="Only runs with this status.")
@click.option("--kind", help="Only runs of this kind.")
@click.option("--search", help="Only runs whose title has each of these words.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@options.workspace
@options.as_json
def runs(limit: int, workspace: UUID | None, as_json: bool, **wanted: Any) -> None:
    """List runs, newest first."""
    with connected(workspace) as client:
        found = list(islice(client.runs(**wanted), limit))
    lines = (
        f"{run.id}  {run.created_at.astimezone():%Y-%m-%d %H:%M}  {run.kind:8}  {run.status:11}  "
        f"${run.usage.cost_usd:.4f}  {run.title:.60}"
        for run in found
    )
    first = "No runs yet. Start one with `datamill ask`."
    say_list(as_json, found, lines, "There are no such runs." if any(wanted.values()) else first)


@click.command()
@options.run_id
@options.as_json
def steps(run_id: UUID, as_json: bool) -> None:
    """List a run's steps. The JSON has every prompt, reply, script and output."""
    with connected() as client:
        journal = list(client.steps(run_id))
    lines = (
        f"{step.number:3}  round {step.round:<2}  {step.phase:8}  {step.seconds:6.2f} s  "
        f"${step.spending.cost_usd:.4f}  -> {step.outcome.get('then') or step.outcome['type']}"
        for step in journal
    )
    say_list(as_json, journal, lines, "It has taken no step yet.")


COMMANDS = [ask, script, watch, runs, steps]
