"""The server that a command talks to: the one named, the one running here, or one started for it."""

import fcntl
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO
from uuid import UUID

from cli.embedded.lock import HomeInUse, lock, private_folder
from cli.owner import ADDRESS_FILE, KEY_FILE
from cli.terminal import busy, note
from config.errors import SetupError
from config.settings import Settings, load_settings
from datamill.client import Client


@contextmanager
def connected(
    workspace: UUID | None = None,
    *,
    needs_model: bool = False,
    lasting: bool = False,
    settings: Settings | None = None,
    environment: Mapping[str, str] | None = None,
) -> Iterator[Client]:
    """`lasting` says that the server must outlive the command."""
    settings = settings or load_settings()
    token = settings.token and settings.token.get_secret_value()
    if settings.url:
        if not token:
            raise SetupError("DATAMILL_URL is set, so set DATAMILL_TOKEN to an API key of that server.")
        with Client(settings.url, token, workspace) as client:
            yield client
        return
    with (private_folder(settings.home) / "clients.lock").open("w") as clients, ExitStack() as held:
        fcntl.flock(clients, fcntl.LOCK_SH)
        if not (url := _join_or_lock(settings.home, held)):
            if lasting:
                raise SetupError("--detach needs a server that keeps running. Start one with `datamill up`.")
            if needs_model and (problem := settings.model_problem()):
                raise SetupError(problem)
            url = held.enter_context(_own_stack(settings, environment, clients))
        with Client(url, token or (settings.home / KEY_FILE).read_text(), workspace) as client:
            yield client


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
def _own_stack(settings: Settings, environment: Mapping[str, str] | None, clients: IO[str]) -> Iterator[str]:
    from cli.embedded.programs import install
    from cli.stack import Stack, check_supported

    check_supported()
    if not (settings.database_url and settings.redis_url):
        install()
    with ExitStack() as running:
        with busy("Starting Datamill for this command (`datamill up` keeps it running)"):
            stack = running.enter_context(Stack(settings, environment=environment).supervised())
        try:
            yield stack.url
        except KeyboardInterrupt:
            raise
        except BaseException:
            _outlast_others(clients)
            raise
        _outlast_others(clients)


def _outlast_others(clients: IO[str]) -> None:
    """Other commands may have joined this stack. Newcomers now wait, and then start their own."""
    try:
        fcntl.flock(clients, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        note("Waiting for the other commands that are using this Datamill.")
        fcntl.flock(clients, fcntl.LOCK_EX)


@contextmanager
def database_url(settings: Settings, *, check: bool = True) -> Iterator[str]:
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
