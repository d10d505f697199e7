"""Options that several commands share, and how a command sees a run through."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar
from uuid import UUID

import click

if TYPE_CHECKING:
    from pydantic import BaseModel

    from datamill.client import Client
    from datamill.models.runs import Run

Command = TypeVar("Command", bound=Callable[..., Any])

run_id = click.argument("run_id", metavar="RUN", type=click.UUID)
paths = click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
detach = click.option("--detach", is_flag=True, help="Print the run's id, and do not wait for it.")
workspace = click.option(
    "--workspace", type=click.UUID, help="A workspace's id, in place of the default one."
)
model = click.option("--model", help="One of the models that the server allows.")


memory = click.option(
    "--memory/--no-memory", default=True, help="Whether it draws on the workspace's memory.  [default: yes]"
)
scopes = click.option("--scope", "scopes", multiple=True, help="Grants tools: see `datamill tools`.")


def pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in given):
        if not equals or name in values:
            raise click.BadParameter(f"give {name!r} once, as NAME=VALUE.")
        values[name] = value
    return values


def print_list(as_json: bool, items: Iterable["BaseModel"], lines: Iterable[str], nothing: str) -> None:
    from cli.terminal import note, say

    if as_json:
        say(json.dumps([item.model_dump(mode="json") for item in items], indent=2))
    elif text := "\n".join(lines):
        say(text)
    else:
        note(nothing)


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


budget = _together(
    click.option("--max-rounds", type=int, help="Rounds before a person is asked."),
    click.option("--max-steps", type=int, help="Steps before a person is asked."),
    click.option("--max-cost-usd", type=float, help="Dollars that the run may spend."),
    click.option("--max-seconds", type=float, help="Active seconds before a person is asked."),
)
following = _together(
    click.option(
        "--out", type=click.Path(file_okay=False, path_type=Path), help="Where to save script and charts."
    ),
    detach,
    as_json,
)


def see_through(
    client: "Client", run: "Run", *, as_json: bool, out: Path | None, detach: bool, new: bool = True
) -> NoReturn:
    """Follow a run, report it and exit. Ctrl-C cancels a `new` one, so that it spends nothing unseen."""
    from cli.progress import follow
    from cli.report import report
    from cli.terminal import note, say
    from datamill.errors import DatamillError

    if detach:
        say(run.model_dump_json(indent=2) if as_json else str(run.id))
        sys.exit(0)
    try:
        run = follow(client, run, after=0 if new else run.last_seq)
    except KeyboardInterrupt:
        if new:
            with suppress(DatamillError):
                client.cancel(run.id)
                note("Cancelled.")
        raise
    sys.exit(report(client, run, as_json=as_json, out=out))


def start(
    kind: Any, given: dict[str, Any], paths: tuple[Path, ...], workspace: UUID | None, needs_model: bool
) -> NoReturn:
    """Make a request of this kind from a command's options, upload its files, and see the run through."""
    from cli.connection import connected
    from cli.progress import upload

    showing = {name: given.pop(name) for name in ("as_json", "out", "detach")}
    limits = {name: given.pop(name) for name in list(given) if name.startswith("max_")}
    request = kind(**given, budget=limits)
    with connected(workspace, needs_model=needs_model, lasting=showing["detach"]) as client:
        request.file_ids = [file.id for file in upload(client, paths)] if paths else None
        see_through(client, client.submit(request), **showing)
