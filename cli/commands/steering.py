"""Steering runs."""

from collections import deque
from pathlib import Path
from typing import Any
from uuid import UUID

import click

from cli.commands import options
from cli.commands.starting import see_through
from cli.connection import connected
from cli.terminal import busy, say


def _halt(action: str, run_id: UUID, as_json: bool) -> None:
    with connected() as client:
        run = getattr(client, action)(run_id)
        with busy("Waiting for the step in hand", logged=False):
            if action == "cancel":
                deque(client.watch(run_id, run.last_seq), maxlen=0)
            run = client.wait(run_id, after=run.last_seq)
    say(run.model_dump_json(indent=2) if as_json else run.status)


@click.command()
@options.run_id
@options.as_json
def pause(run_id: UUID, as_json: bool) -> None:
    """Pause a run after the step in hand."""
    _halt("pause", run_id, as_json)


@click.command()
@options.run_id
@options.as_json
def cancel(run_id: UUID, as_json: bool) -> None:
    """Stop a run for good, with its script or model call."""
    _halt("cancel", run_id, as_json)


@click.command()
@options.run_id
@options.following
def resume(run_id: UUID, **showing: Any) -> None:
    """Continue a paused run."""
    with connected(lasting=showing["detach"]) as client:
        see_through(client, client.resume(run_id), new=False, **showing)


@click.command()
@options.run_id
@options.following
def retry(run_id: UUID, **showing: Any) -> None:
    """Take a failed run on from its failed step."""
    with connected(lasting=showing["detach"]) as client:
        see_through(client, client.retry(run_id), new=False, **showing)


@click.command()
@options.run_id
@click.option("--approve/--deny", default=None, help="Continue the run, or stop it.")
@click.option("--note", help="Guidance for every later step; in a workflow, for the approved step alone.")
@options.budget
@options.following
def decide(
    run_id: UUID,
    approve: bool | None,
    note: str | None,
    out: Path | None,
    detach: bool,
    as_json: bool,
    **limits: Any,
) -> None:
    """Answer a run that needs a person. A limit given here replaces the run's own."""
    from datamill.models.runs import Budget

    if approve is None:
        raise click.UsageError("Give --approve or --deny.")
    budget = Budget(**limits)
    with connected(lasting=detach and approve) as client:
        run = client.decide(run_id, approve, note, budget)
        if approve:
            see_through(client, run, new=False, as_json=as_json, out=out, detach=detach)
    say(run.model_dump_json(indent=2) if as_json else "cancelled")


@click.command()
@options.run_id
@click.option(
    "--step", type=int, default=1, show_default=True, help="The first step to take anew; see `steps`."
)
@click.option("--guidance", help="What to do differently.")
@options.model
@options.budget
@options.following
def fork(
    run_id: UUID,
    step: int,
    guidance: str | None,
    model: str | None,
    out: Path | None,
    detach: bool,
    as_json: bool,
    **limits: Any,
) -> None:
    """Start a new run from a step of another."""
    with connected(lasting=detach) as client:
        run = client.fork(run_id, step, guidance, model=model, budget=limits)
        see_through(client, run, as_json=as_json, out=out, detach=detach)


@click.command()
@options.run_id
@click.option("--execute", is_flag=True, help="Run the scripts again too, and compare what they give.")
@options.as_json
def replay(run_id: UUID, execute: bool, as_json: bool) -> None:
    """Derive a run again from its journal, with no model call, and report the first difference."""
    with connected() as client:
        see_through(client, client.replay(run_id, execute), as_json=as_json, out=None, detach=False)


COMMANDS = [pause, resume, cancel, retry, decide, fork, replay]
