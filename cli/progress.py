"""Live progress: uploads, and a run's rounds, phases and cost."""

import time
from collections.abc import Sequence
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


def upload(client: Client, paths: Sequence[StrPath]) -> list[File]:
    if not (files := named_files(paths)):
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

        return client.upload(*paths, progress=advance)


def follow(client: Client, run: Run, after: int = 0) -> Run:
    """Show the run's events until it ends, is paused or needs a person."""
    note(f"Run {run.id}", "dim")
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
            elif event.type == "run.waiting":
                note(f"Waiting {data['seconds']:.0f} s. {data['reason']}", "yellow")
            elif remark_and_style := remark_on(event):
                remarks.append((shorten(remark_and_style[0], LINE_CHARACTERS), remark_and_style[1]))
            for warning in data.get("warnings", []):
                note(warning, "yellow")

        return client.wait(run.id, show, after)
