"""The whole service on one machine: servers, web process and workers, under one supervisor."""

import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from cli.embedded.errors import EmbeddedError
from cli.embedded.process import Child
from cli.embedded.programs import install
from cli.embedded.servers import Postgres, Redis, servers
from cli.environment import SETTING_PREFIXES, given_settings
from cli.owner import ADDRESS_FILE, owner_key, secret_key, write_privately
from cli.ports import HOST, reserved_port
from cli.terminal import busy
from config.errors import SetupError
from config.settings import Settings
from sandbox.support import problem

log = logging.getLogger(__name__)

START_SECONDS = 180
STOP_SECONDS = 10


def check_supported() -> None:
    """Before anything is downloaded or started."""
    if unsupported := problem():
        raise SetupError(unsupported)


class Stack:
    """The caller holds the home's lock. With `environment`, its processes get those settings alone."""

    def __init__(
        self,
        settings: Settings,
        *,
        port: int | None = 0,
        workers: int = 1,
        quiet: bool = True,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.settings, self._port, self._workers, self._quiet = settings, port, workers, quiet
        others = {name: value for name, value in os.environ.items() if not name.startswith(SETTING_PREFIXES)}
        given = given_settings() if environment is None else environment
        self.environment = {**others, **given, "DATAMILL_HOME": str(settings.home)}
        self.servers: dict[str, Postgres | Redis] = {}
        self.processes: dict[str, Child] = {}
        self.url = self.token = ""

    @contextmanager
    def running(self) -> Iterator["Stack"]:
        check_supported()
        address = self.settings.home / ADDRESS_FILE
        with ExitStack() as running:
            # An address is left only by a start that was killed, whose web process may still be ending.
            self._port = running.enter_context(reserved_port(self._port, 5 if address.exists() else 0))
            self.url = f"http://{HOST}:{self._port}"
            self._start_servers(running)
            running.callback(self._stop_processes)
            self._start_processes()
            running.callback(address.unlink, missing_ok=True)
            write_privately(address, json.dumps({"url": self.url, "pid": os.getpid()}))
            yield self

    @contextmanager
    def supervised(self) -> Iterator["Stack"]:
        """Running, and whatever dies is started again."""
        ending = threading.Event()
        supervisor = threading.Thread(target=self._supervise, args=(ending,), daemon=True)
        with self.running():
            supervisor.start()
            try:
                yield self
            finally:
                ending.set()
                supervisor.join(STOP_SECONDS)

    def add(self, name: str, *arguments: str) -> Child:
        """Start a `datamill` command of this stack."""
        hidden = self.settings.secret_names if "compute" in arguments else ()
        environment = {name: value for name, value in self.environment.items() if name not in hidden}
        output = self.settings.home / "logs" / f"{name}.log" if self._quiet else None
        # It runs in a folder that has no `.env` to read the hidden keys from.
        command = [sys.executable, "-P", "-m", "cli", *arguments]
        stop = signal.SIGINT if "web" in arguments else signal.SIGTERM  # Gunicorn lingers after SIGTERM.
        child = self.processes[name] = Child(
            name, command, environment, output, stop, cwd=self.settings.home / "logs"
        )
        child.start()
        return child

    def is_ready(self) -> bool:
        connection = HTTPConnection(HOST, self._port, timeout=5)
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()

    def _start_servers(self, running: ExitStack) -> None:
        settings = self.settings
        own = servers(settings.home, postgres=not settings.database_url, redis=not settings.redis_url)
        self.servers = {name: server for name, server in vars(running.enter_context(own)).items() if server}
        self.environment["REDIS_URL"] = settings.redis_url or self.servers["redis"].url
        self.environment["DATABASE_URL"] = settings.database_url or self.servers["postgres"].url
        if settings.embedding_model and Path(settings.embedding_model).is_dir():
            self.environment["DATAMILL_EMBEDDING_MODEL"] = str(Path(settings.embedding_model).resolve())
        secret = settings.secret_key.get_secret_value() if settings.secret_key else secret_key(settings.home)
        self.environment["DATAMILL_SECRET_KEY"] = secret
        (settings.home / "logs").mkdir(exist_ok=True)

    def _start_processes(self) -> None:
        from store.migrate import migrate

        migrate(self.environment["DATABASE_URL"])
        for number in range(1, self._workers + 1):
            slots = max(1, self.settings.compute_slots // self._workers)
            self.add(f"compute-{number}", "worker", "compute", "--slots", str(slots))
            self.add(f"think-{number}", "worker", "think")
        self.add("web", "web", "--port", str(self._port))
        self.token = owner_key(self.settings.home, self.environment["DATABASE_URL"])
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            for child in self.processes.values():
                if not child.alive:
                    raise child.failure()
            if time.monotonic() > deadline:
                raise self.processes["web"].failure(f"was not ready after {START_SECONDS} seconds")
            time.sleep(0.03)

    def _stop_processes(self) -> None:
        """All are told at once, and each is given time to finish the step in hand."""
        with ExitStack() as stopping:
            deadline = time.monotonic() + STOP_SECONDS
            for child in self.processes.values():
                stopping.callback(child.kill)
                child.signal(child.stop_signal)
            while any(child.alive for child in self.processes.values()) and time.monotonic() < deadline:
                time.sleep(0.01)

    def _supervise(self, ending: threading.Event) -> None:
        parts: list[tuple[Child, Callable[[], None]]] = [
            (each.child, each.start) for each in self.servers.values()
        ]
        parts += [(child, child.start) for child in self.processes.values()]
        while not ending.wait(1):
            for child, start in parts:
                if not child.alive:
                    log.warning(
                        "%s ended with status %s, and is being started again.", child.name, child.returncode
                    )
                    with suppress(EmbeddedError):
                        start()


@contextmanager
def for_one_command(settings: Settings, environment: Mapping[str, str] | None = None) -> Iterator[Stack]:
    check_supported()
    if not (settings.database_url and settings.redis_url):
        install()  # Before the spinner, since a download shows its own progress.
    with ExitStack() as running:
        with busy("Starting Datamill for this command (`datamill up` keeps it running)"):
            stack = running.enter_context(Stack(settings, environment=environment).supervised())
        yield stack
