"""A workspace's memory."""

from uuid import UUID

import click

from cli.commands import options
from cli.connection import connected
from cli.terminal import say_list


@click.group()
def memory() -> None:
    """Keep the facts and verified scripts that later runs are shown."""


@memory.command("add")
@click.argument("fact")
@options.workspace
def add_fact(fact: str, workspace: UUID | None) -> None:
    """Save a fact or a definition, and print its id."""
    with connected(workspace) as client:
        click.echo(client.remember(fact).id)


@memory.command("list")
@options.workspace
@options.as_json
def list_memories(workspace: UUID | None, as_json: bool) -> None:
    """List the memories, newest first. The JSON has each script."""
    with connected(workspace) as client:
        found = list(client.memories())
    lines = (f"{each.id}  {each.kind:6}  {' '.join(each.text.split()):.200}" for each in found)
    say_list(as_json, found, lines, "None yet. Save a fact with `datamill memory add`.")


@memory.command("delete")
@click.argument("memory_id", metavar="ID", type=click.UUID)
def delete_memory(memory_id: UUID) -> None:
    """Delete a memory."""
    with connected() as client:
        client.forget(memory_id)


COMMANDS = [memory]
