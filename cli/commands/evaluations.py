"""Evaluating against known answers."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID

import click

from cli.commands import options
from cli.connection import connected
from cli.terminal import note, say, say_list

if TYPE_CHECKING:
    from datamill.models.evaluations import Evaluation, Score, Totals


def _told(totals: "Totals") -> str:
    return (
        f"{totals.correct} of {totals.cases} correct ({totals.accuracy:.0%}), {totals.verified} verified, "
        f"{totals.wrong_but_verified} wrong but verified, ${totals.cost_usd:.4f}, {totals.seconds:.1f} s"
    )


def _compare(before: "Evaluation", after: "Evaluation", as_json: bool) -> None:
    from datamill.models.evaluations import Comparison

    changes = Comparison.of(before, after)
    lines = [f"{each.name}: {_told(each.totals)}" for each in (before, after)]
    lines += [f"Of the {changes.shared} case(s) that both have:"]
    lines += [f"  now right: {', '.join(changes.mended) or 'none'}"]
    lines += [f"  now wrong: {', '.join(changes.broken) or 'none'}"]
    say(changes.model_dump_json(indent=2) if as_json else "\n".join(lines))


@click.command("eval")
@click.argument("suite", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", help="To save it under. By default, the suite's name and the time.")
@options.model
@options.workspace
@options.budget
@options.as_json
def evaluate(
    suite: Path, name: str | None, model: str | None, workspace: UUID | None, as_json: bool, **budget: Any
) -> None:
    """Run a JSON Lines suite of questions or documents with known answers, and save the scores."""
    from datamill.suites import read_suite

    done = []

    def show(score: "Score", total: int) -> None:
        done.append(score)
        marks = f"{'correct' if score.correct else 'WRONG':7}  {'un' * (not score.verified) + 'verified':10}"
        given, known = (json.dumps(each, ensure_ascii=False) for each in (score.answer, score.expected))
        why = "" if score.correct else f"  {given:.100}, not {known:.100} ({score.status})"
        note(f"{len(done):3}/{total}  {marks}  {score.id}{why}", "" if score.correct else "yellow")

    note(f"Running {len(read_suite(suite))} case(s)...")
    name = name or f"{suite.stem} {datetime.now().astimezone():%Y-%m-%d %H:%M:%S}"
    with connected(workspace, needs_model=True) as client:
        saved = client.evaluate(suite, name, show, model=model, budget=budget)
    say(saved.model_dump_json(indent=2) if as_json else f"{saved.name}: {_told(saved.totals)}")


@click.group()
def evals() -> None:
    """List, compare and delete saved evaluations."""


@evals.command("list")
@options.workspace
@options.as_json
def list_evaluations(workspace: UUID | None, as_json: bool) -> None:
    """List them. The JSON has every score."""
    with connected(workspace) as client:
        found = list(client.saved.evaluations())
    lines = (f"{each.name}: {_told(each.totals)}" for each in found)
    say_list(as_json, found, lines, "None yet. Run one with `datamill eval`.")


@evals.command()
@click.argument("before")
@click.argument("after")
@options.workspace
@options.as_json
def compare(before: str, after: str, workspace: UUID | None, as_json: bool) -> None:
    """Compare two, by name."""
    with connected(workspace) as client:
        _compare(client.saved.evaluation(before), client.saved.evaluation(after), as_json)


@evals.command("delete")
@click.argument("name")
@options.workspace
def delete_evaluation(name: str, workspace: UUID | None) -> None:
    """Delete one. Its runs stay."""
    with connected(workspace) as client:
        client.saved.delete_evaluation(name)


COMMANDS: list[click.Command] = [evaluate, evals]
