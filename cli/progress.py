"""Live progress: uploads, and a run's rounds, phases and cost."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from textwrap import shorten

from cli import kinds
from cli.terminal import busy, note
from datamill.client import Client
from datamill.errors import DatamillError
from datamill.models.events import Event
from datamill.models.files import File
from datamill.models.runs import Run
from datamill.paths import StrPath, named_files

LINE_CHARACTERS = 220
LARGE_UPLOAD_BYTES = 20 << 20


def upload(
    client: Client, paths: Sequence[StrPath], resume: bool = False, besides: Path | None = None
) -> list[File]:
    """`besides` is the command's own output, which an earlier try may have left among the inputs."""
    files = named_files(paths)
    if besides and besides.exists():
        files = {name: path for name, path in files.items() if not path.samefile(besides)}
    if not files:
        raise DatamillError(f"There is no file in {', '.join(map(str, paths))}, hidden ones aside.")
    total, sent, shown = sum(path.stat().st_size for path in files.values()), 0, 0.0
    title = f"Uploading {len(files):,} file(s)"
    with busy(title, logged=total > LARGE_UPLOAD_BYTES or len(files) > 200) as update:

        def advance(size: int) -> None:
            nonlocal sent, shown
            sent += size
            if time.monotonic() - shown > 0.1:
                update(f"{title}: {sent / 1e6:,.1f} of {total / 1e6:,.1f} MB")
                shown = time.monotonic()

        return client.upload_as(files, advance, resume)


def follow(client: Client, run: Run, after: int = 0) -> Run:
    """Show the run's events until it ends, is paused or needs a person."""
    note(f"Run {run.id}", "dim")
    with (kinds.part(run.kind, "watcher") or partial(_step_by_step, run))() as show:

        def on_event(event: Event) -> None:
            if event.type == "run.waiting":
                note(f"Waiting {event.data['seconds']:.0f} s. {event.data['reason']}", "yellow")
            show(event)

        return client.wait(run.id, on_event, after)


@contextmanager
def _step_by_step(run: Run) -> Iterator[Callable[[Event], None]]:
    remark_on = kinds.part(run.kind, "remark") or (lambda _: None)
    remarks: list[tuple[str, str]] = []
    with busy(f"{run.status}: {run.phase}", logged=False) as update:

        def show(event: Event) -> None:
            data = event.data
            if event.type == "step.finished":
                where = f"round {data['round']}" if data["round"] else ""
                remark, style = remarks[-1] if remarks else ("", "")
                remarks.clear()
                note(f"{where:8} {data['phase']:8} ${data['cost_usd']:.4f}  {remark}".rstrip(), style)
                update(f"{data['next_phase'] or 'finishing'}, ${data['cost_usd']:.4f} so far")
            elif remark_and_style := remark_on(event):
                remarks.append((shorten(remark_and_style[0], LINE_CHARACTERS), remark_and_style[1]))
            for warning in data.get("warnings", []):
                note(warning, "yellow")

        yield show
