"""Looking at files as Datamill reads them."""

import csv
import io
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID

import click

from cli.commands import options
from cli.connection import connected
from cli.terminal import busy, note, say
from datamill.cells import inert

if TYPE_CHECKING:
    from datamill.client import Client
    from datamill.models.files import File


@click.command()
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--text", is_flag=True, help="Print the text instead, page by page.")
@click.option("--table", type=click.IntRange(1), help="Print the Nth table instead, as CSV.")
@options.workspace
@options.as_json
def describe(
    paths: tuple[Path, ...], text: bool, table: int | None, workspace: UUID | None, as_json: bool
) -> None:
    """Show how files are read, with no model: the description that a model would be given."""
    from cli.progress import upload

    if text and table:
        raise click.UsageError("Give --text or --table, not both.")
    unread = 0
    with connected(workspace) as client:
        for file in upload(client, paths):
            with busy(f"Reading {file.name}", logged=file.size > 20 << 20):
                description = client.describe(file.id)
            unread += bool(description.error)
            if description.error and (text or table):
                note(f"{file.name}: {description.error}", "red")
            elif text:
                _print_text(client, file, as_json)
            elif table:
                _print_table(client, file, table - 1, as_json)
            elif as_json:
                say(json.dumps({"id": str(file.id), "name": file.name, **description.model_dump()}))
            else:
                say(f"{file.name}\n{description.text}\n")
    sys.exit(1 if unread else 0)


def _print_text(client: "Client", file: "File", as_json: bool) -> None:
    details = client.describe(file.id).details
    if not details["pages"]:
        note(f"{file.name} has no text. Leave out --text to see what it holds.", "yellow")
    for page in client.pages(file.id, words=as_json):
        if as_json:
            say(page.model_dump_json())
        elif page.reason:
            note(f"{file.name}, page {page.number}: {page.reason}", "yellow")
        else:
            say(page.text if details["flowing"] else f"[page {page.number}]\n{page.text}\n", end="")


def _print_table(client: "Client", file: "File", index: int, as_json: bool) -> None:
    if index >= (count := client.describe(file.id).details["table_count"]):
        raise click.ClickException(f"{file.name} has {count} table(s).")
    offset: str | None = "0"
    while offset:
        part, lines = client.rows(file.id, index, int(offset)), io.StringIO()
        if as_json:
            lines.writelines(
                json.dumps(dict(zip(part.columns, row, strict=True))) + "\n" for row in part.items
            )
        else:
            rows: list[list[Any]] = [part.columns, *part.items] if offset == "0" else part.items
            csv.writer(lines, lineterminator="\n").writerows(map(inert, row) for row in rows)
        say(lines.getvalue(), end="")
        offset = part.next


COMMANDS = [describe]
