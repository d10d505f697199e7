"""Starting, listing and watching runs."""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import IO, Any
from uuid import UUID

import click

from cli.commands import options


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

    options.start(AnalysisRequest, {"question": question, **given}, paths, workspace, needs_model=True)


@click.command()
@click.argument("source", metavar="SCRIPT", type=click.File(encoding="utf-8-sig"))
@options.paths
@options.workspace
@click.option("--max-seconds", type=float, help="Active seconds before a person is asked.")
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
    options.start(ScriptRequest, {"code": code, **given}, paths, workspace, needs_model=False)


@click.command()
@options.run_id
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Where to save script and charts."
)
@options.as_json
def watch(run_id: UUID, out: Path | None, as_json: bool) -> None:
    """Follow a run from its start, then show its result.

    Ctrl-C leaves the run going.
    """
    from cli.connection import connected
    from cli.progress import follow
    from cli.report import report

    with connected() as client:
        sys.exit(report(client, follow(client, client.run(run_id)), as_json=as_json, out=out))


@click.command()
@click.option("--status", help="Only runs with this status.")
@click.option("--kind", help="Only runs of this kind.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@options.workspace
@options.as_json
def runs(status: Any, kind: str | None, limit: int, workspace: UUID | None, as_json: bool) -> None:
    """List runs, newest first."""
    from cli.connection import connected
    from cli.terminal import note, say

    with connected(workspace) as client:
        found = list(islice(client.runs(status, kind), limit))
    if as_json:
        say(json.dumps([run.model_dump(mode="json") for run in found], indent=2))
    elif not found:
        note("There are no such runs." if status or kind else "No runs yet. Start one with `datamill ask`.")
    for run in [] if as_json else found:
        started, cost = f"{run.created_at.astimezone():%Y-%m-%d %H:%M}", f"${run.usage.cost_usd:.4f}"
        say(f"{run.id}  {started}  {run.kind:8}  {run.status:11}  {cost}  {run.title:.60}")


@click.command()
@options.run_id
@options.as_json
def steps(run_id: UUID, as_json: bool) -> None:
    """List a run's steps. The JSON has every prompt, reply, script and output."""
    from cli.connection import connected
    from cli.terminal import say

    with connected() as client:
        journal = list(client.steps(run_id))
    if as_json:
        say(json.dumps([step.model_dump(mode="json") for step in journal], indent=2))
    for step in [] if as_json else journal:
        ending = step.outcome.get("then") or step.outcome["type"]
        spent = f"{step.seconds:6.2f} s  ${step.spending.cost_usd:.4f}"
        say(f"{step.number:3}  round {step.round:<2}  {step.phase:8}  {spent}  -> {ending}")


COMMANDS = [ask, script, watch, runs, steps]
