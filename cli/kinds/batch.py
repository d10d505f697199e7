"""How a batch is shown in a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from cli.terminal import console, note, say
from datamill.models.batches import BatchProgress, BatchResult, Counts
from datamill.models.events import Event
from datamill.models.runs import Run

LOG_SECONDS = 10


def _outcomes(counts: Counts) -> str:
    named = ("succeeded", "needs_review", "failed", "cancelled", "reused")
    return ", ".join(f"{getattr(counts, name):,} {name}" for name in named if getattr(counts, name))


def _line(progress: BatchProgress) -> str:
    parts = [f"{progress.done:,}/{progress.total:,}", _outcomes(progress), f"${progress.cost_usd:.2f}"]
    if progress.files_per_second and progress.seconds_left is not None:
        parts += [
            f"{progress.files_per_second:.1f} files/s",
            f"{timedelta(seconds=round(progress.seconds_left))} left",
        ]
    return "  ".join(filter(None, parts))


@contextmanager
def watcher() -> Iterator[Callable[[Event], None]]:
    """A bar; or, without a terminal, a line every few seconds."""
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    columns = SpinnerColumn(), BarColumn(20), TextColumn("{task.description}", markup=False)
    logged = 0.0
    with Progress(*columns, console=console(), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Listing the files", total=None)

        def show_event(event: Event) -> None:
            nonlocal logged
            if event.type == BatchProgress.type:
                progress = BatchProgress(**event.data)
                bar.update(task, description=_line(progress), completed=progress.done, total=progress.total)
                if bar.disable and time.monotonic() - logged > LOG_SECONDS:
                    note(_line(progress))
                    logged = time.monotonic()

        yield show_event


def show(run: Run) -> None:
    result = BatchResult.model_validate(run.result)
    cost = f"${run.usage.cost_usd:.2f}"
    say(f"{result.done:,} of {result.total:,} file(s) done for {cost}: {_outcomes(result)}.")
    if result.estimated_cost_usd is not None:
        say(f"At this sample's rate, all {result.files:,} files would cost ${result.estimated_cost_usd:.2f}.")
    for status in ("needs_review", "failed"):
        if getattr(result, status):
            note(f"To see why: datamill items {run.id} --status {status}")
    if result.failed and run.status == "succeeded":
        note(f"To try the failed files again: datamill retry {run.id}")
