"""Batches: starting one, its files, reviews and exports."""

import json
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from uuid import UUID

import click

from cli.commands import options
from cli.commands.starting import see_through
from cli.connection import connected
from cli.terminal import busy, note, say

if TYPE_CHECKING:
    from datamill.client import Client
    from datamill.models.batches import BatchRequest
    from datamill.models.runs import Run

FORMATS = (".jsonl", ".csv", ".xlsx", ".parquet")
SOURCE = click.File(encoding="utf-8-sig")
TARGET = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command()
@options.paths
@click.option("--schema", type=SOURCE, help="Extract the fields of this JSON Schema.")
@click.option("--rule", "rules", multiple=True, help="A rule that the extracted fields must meet.")
@click.option("--locale", help="Settles dates and decimal marks that a document does not, such as de_DE.")
@click.option("--ask", "question", help="Answer this question about each file.")
@click.option("--script", type=SOURCE, help="Run this Python script on each file.")
@click.option("--recipe", help="Run this saved recipe on each file.")
@click.option(
    "--reuse/--no-reuse", default=True, help="Take earlier results for the same files.  [default: yes]"
)
@click.option("--sample", type=int, help="Do only this many files, and estimate the cost of all.")
@click.option("--out", type=TARGET, help=f"Save the results: {', '.join(FORMATS)}.")
@options.model
@options.workspace
@options.budget
@options.detach
@options.as_json
def batch(
    paths: tuple[Path, ...],
    out: Path | None,
    workspace: UUID | None,
    detach: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Do one thing for each of many files.

    With no --schema, --ask, --script or --recipe, it reads their text and tables.
    If it is interrupted, the same command goes on from where it was.
    """
    from cli.progress import follow, upload
    from cli.report import report
    from datamill.models.batches import BatchRequest

    if out and (detach or out.suffix.lower() not in FORMATS):
        raise click.UsageError(
            f"--out must end in one of {', '.join(FORMATS)}, and does not go with --detach."
        )
    operation = _operation(
        *(given.pop(name) for name in ("schema", "rules", "locale", "question", "script", "recipe"))
    )
    request = BatchRequest(
        operation=operation,
        sample=given.pop("sample"),
        reuse=given.pop("reuse"),
        model=given.pop("model"),
        budget=given,
    )
    with connected(workspace, needs_model=operation["type"] in ("extract", "ask"), lasting=detach) as client:
        request.file_ids = (
            [file.id for file in upload(client, paths, resume=True, besides=out)] if paths else None
        )
        run = _joined_or_started(client, request)
        if detach:
            see_through(client, run, as_json=as_json, out=None, detach=True)
        try:
            run = follow(client, run)
        except KeyboardInterrupt:
            note(f"The batch is not cancelled. Run this command again to go on, or: datamill cancel {run.id}")
            raise
        status = report(client, run, as_json=as_json)
        if out:
            _export(client, run.id, out)
        sys.exit(status)


def _operation(
    schema: IO[str] | None,
    rules: tuple[str, ...],
    locale: str | None,
    question: str | None,
    script: IO[str] | None,
    recipe: str | None,
) -> dict[str, Any]:
    if sum(each is not None for each in (schema, question, script, recipe)) > 1 or (
        not schema and (rules or locale)
    ):
        raise click.UsageError(
            "Give one of --schema, --ask, --script and --recipe. --rule and --locale go with --schema."
        )
    if recipe:
        return {"type": "script", "recipe": recipe}
    try:
        if schema:
            return {"type": "extract", "schema": json.load(schema), "rules": list(rules), "locale": locale}
        if script:
            return {"type": "script", "code": script.read()}
    except ValueError as error:
        raise click.UsageError(
            f"The {'schema is not JSON' if schema else 'script is not text'} in UTF-8: {error}"
        ) from None
    return {"type": "parse"} if question is None else {"type": "ask", "question": question}


def _joined_or_started(client: "Client", request: "BatchRequest") -> "Run":
    """The key follows from the request, so the same command finds its batch if that has not ended."""
    from hashlib import sha256

    key = sha256(f"{client.workspace_id} {request.model_dump_json()}".encode()).hexdigest()
    run = client.submit(request, key)
    while run.finished_at:
        run = client.submit(request, f"{key} after {run.id}")
    return run


def _export(client: "Client", run_id: UUID, out: Path, table: str | None = None) -> None:
    with busy(f"Saving {out}", logged=False):
        client.export(run_id, out, table=table)
    note(f"Saved {out}")


@click.command()
@options.run_id
@click.argument("out", metavar="FILE", type=TARGET)
@click.option(
    "--table", help="For CSV and Parquet: a list of objects, such as line items, in place of the files."
)
def export(run_id: UUID, out: Path, table: str | None) -> None:
    """Save a run in the format that FILE's suffix names."""
    with connected() as client:
        _export(client, run_id, out, table)


@click.command()
@options.run_id
@click.option("--status", help="Only files with this status, such as needs_review.")
@options.as_json
def items(run_id: UUID, status: Any, as_json: bool) -> None:
    """List a batch's files, with why each failed or needs review."""
    with connected() as client:
        for item in client.items(run_id, status):
            lines = [f"{item.number:5}  {item.status:12}  {item.file}", *item.doubts]
            say(item.model_dump_json() if as_json else "\n         ".join(lines))


@click.command()
@options.run_id
@click.argument("number", type=int)
@click.option(
    "--set", "changes", nargs=2, multiple=True, metavar="POINTER JSON", help="Such as: --set /total 12.5"
)
@click.option("--note", help="Why.")
@options.as_json
def review(
    run_id: UUID, number: int, changes: tuple[tuple[str, str], ...], note: str | None, as_json: bool
) -> None:
    """Correct and accept the result for one file of a batch."""
    try:
        corrections = {pointer: json.loads(value) for pointer, value in changes}
    except ValueError:
        raise click.UsageError(
            """Each value is JSON, so text goes in quotes: --set /seller '"Acme"'"""
        ) from None
    with connected() as client:
        item = client.review(run_id, number, corrections, note=note)
    say(item.model_dump_json() if as_json else f"{item.file}: {item.status}")


COMMANDS = [batch, items, review, export]
