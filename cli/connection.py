"""The server that a command talks to: the one named, the one running here, or one started for it."""

import fcntl
import json
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING
from uuid import UUID

from cli.embedded.lock import HomeInUse, lock, private_folder
from cli.environment import given_home, given_settings
from cli.owner import ADDRESS_FILE, KEY_FILE
from cli.terminal import note
from config.errors import SetupError

if TYPE_CHECKING:
    from config.settings import Settings
    from datamill.client import Client


@contextmanager
def connected(
    workspace: UUID | None = None, *, needs_model: bool = False, lasting: bool = False
) -> Iterator["Client"]:
    """`lasting` says that the server must outlive the command."""
    from datamill.client import Client

    url, token = map(given_settings().get, ("DATAMILL_URL", "DATAMILL_TOKEN"))
    if url and not token:
        raise SetupError("DATAMILL_URL is set, so set DATAMILL_TOKEN to an API key of that server.")
    with ExitStack() as held:
        if not url:
            url = held.enter_context(_local_server(home := given_home(), needs_model, lasting))
            token = token or (home / KEY_FILE).read_text()
        yield held.enter_context(Client(url, token, workspace))


@contextmanager
def _local_server(home: Path, needs_model: bool, lasting: bool) -> Iterator[str]:
    with (private_folder(home) / "clients.lock").open("w") as clients, ExitStack() as held:
        fcntl.flock(clients, fcntl.LOCK_SH)
        if url := _join_or_lock(home, held):
            yield url
            return
        if lasting:
            raise SetupError("--detach needs a server that keeps running. Start one with `datamill up`.")
        from cli.stack import for_one_command
        from config.settings import load_settings

        settings = load_settings()
        if needs_model and (problem := settings.model_problem()):
            raise SetupError(problem)
        with for_one_command(settings) as stack, _outlasting_others(clients):
            yield stack.url


def running_at(home: Path) -> str | None:
    with ExitStack() as held:
        return _join_or_lock(private_folder(home), held)


def _join_or_lock(home: Path, held: ExitStack) -> str | None:
    """The address of the stack that runs from this home; or None, with the home's lock taken."""
    while True:
        try:
            held.enter_context(lock(home))
        except HomeInUse:
            if url := _address(home):
                return url
            time.sleep(0.05)
        else:
            return None


def _address(home: Path) -> str | None:
    try:
        address = json.loads((home / ADDRESS_FILE).read_text())
    except FileNotFoundError:
        return None
    # A killed stack leaves its address behind, and something else may have that port by now.
    return str(address["url"]) if str(address["pid"]) == (home / "datamill.lock").read_text() else None


@contextmanager
def _outlasting_others(clients: IO[str]) -> Iterator[None]:
    """Other commands may have joined this stack. Newcomers now wait, and then start their own."""
    try:
        yield
    finally:
        if not isinstance(sys.exception(), KeyboardInterrupt):
            try:
                fcntl.flock(clients, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                note("Waiting for the other commands that are using this Datamill.")
                fcntl.flock(clients, fcntl.LOCK_EX)


@contextmanager
def database_url(settings: "Settings", *, check: bool = True) -> Iterator[str]:
    """For commands that need only Postgres."""
    from cli.embedded.servers import Postgres
    from store.database import WorkerDatabase
    from store.migrate import migrate

    with ExitStack() as held:
        url = settings.database_url
        if not url:
            postgres = Postgres(settings.home)
            url = postgres.url if _join_or_lock(settings.home, held) else held.enter_context(postgres).url
            migrate(url)
        elif check:
            with closing(WorkerDatabase(url)) as database:
                database.check()
        yield url
