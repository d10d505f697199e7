"""How a command starts a run and sees it through."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn
from uuid import UUID

from cli.connection import connected
from cli.terminal import note, say
from datamill.errors import DatamillError

if TYPE_CHECKING:
    from datamill.client import Client
    from datamill.models.runs import Run, RunRequest


def see_through(
    client: "Client", run: "Run", *, as_json: bool, out: Path | None, detach: bool, new: bool = True
) -> NoReturn:
    """Follow a run, report it and exit. Ctrl-C cancels a `new` one, so that it spends nothing unseen."""
    from cli.progress import follow
    from cli.report import report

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
    kind: "type[RunRequest]",
    given: dict[str, Any],
    paths: tuple[Path, ...],
    workspace: UUID | None,
    needs_model: bool,
) -> NoReturn:
    """Make a request of this kind from a command's options, upload its files, and see the run through."""
    from cli.progress import upload
    from datamill.models.runs import Budget

    showing = {name: given.pop(name) for name in ("as_json", "out", "detach")}
    limits = {name: given.pop(name) for name in Budget.model_fields if name in given}
    chosen = {name: value for name, value in given.items() if value is not None}
    request = kind.model_validate(chosen | {"budget": limits})
    with connected(workspace, needs_model=needs_model, lasting=showing["detach"]) as client:
        request.file_ids = [file.id for file in upload(client, paths)] if paths else None
        see_through(client, client.submit(request), **showing)
