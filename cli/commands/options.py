"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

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


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


max_seconds = click.option("--max-seconds", type=float, help="Active seconds before a person is asked.")
budget = _together(
    click.option("--max-rounds", type=int, help="Rounds before a person is asked."),
    click.option("--max-steps", type=int, help="Steps before a person is asked."),
    click.option("--max-cost-usd", type=float, help="Dollars that the run may spend."),
    max_seconds,
)
out = click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Where to save script and charts."
)
following = _together(out, detach, as_json)
