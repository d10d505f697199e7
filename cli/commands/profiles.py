"""Keeping profiles."""

from typing import Any
from uuid import UUID

import click

from cli.commands import options
from cli.connection import connected
from cli.terminal import say, say_list


@click.group()
def profiles() -> None:
    """Keep the profiles that tasks and a workflow's steps name."""


@profiles.command("save")
@click.argument("name")
@click.option("--instructions", help="What every step with this profile is told.")
@click.option("--model-tier", type=click.Choice(["cheap", "standard", "strong"]))
@click.option(
    "--tool", "allowed_tools", multiple=True, help="Allow a task this tool, and none that is not named."
)
@options.workspace
@options.as_json
def save_profile(
    name: str, allowed_tools: tuple[str, ...], workspace: UUID | None, as_json: bool, **given: Any
) -> None:
    """Save a profile, in place of any that has this name."""
    with connected(workspace) as client:
        saved = client.saved.save_profile(name, allowed_tools=list(allowed_tools) or None, **given)
    say(saved.model_dump_json(indent=2) if as_json else f"Saved the profile {name}.")


@profiles.command("list")
@options.workspace
@options.as_json
def list_profiles(workspace: UUID | None, as_json: bool) -> None:
    """List the saved profiles. The JSON has their instructions."""
    with connected(workspace) as client:
        found = list(client.saved.profiles())
    lines = (f"{each.name}  {each.model_tier or ''}".rstrip() for each in found)
    say_list(as_json, found, lines, "None yet. Save one with `datamill profiles save`.")


@profiles.command("delete")
@click.argument("name")
@options.workspace
def delete_profile(name: str, workspace: UUID | None) -> None:
    """Delete a profile. Runs that have started keep their copy."""
    with connected(workspace) as client:
        client.saved.delete_profile(name)


COMMANDS = [profiles]
