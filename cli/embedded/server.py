"""What the embedded Postgres and Redis share: a private folder, a lock, a socket and a supervised process."""

import hashlib
import os
import re
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from pathlib import Path
from signal import SIGTERM
from typing import ClassVar, Self

import psutil

from cli.embedded.lock import lock, private_folder
from cli.embedded.process import POLL_SECONDS, Child
from cli.embedded.programs import install

# Leaves room for a socket's name in 107 bytes, and has nothing that a URL or a host list would misread.
PLAIN_PATH = re.compile(r"[A-Za-z0-9_./-]{1,90}")
START_SECONDS = 300  # Crash recovery on a slow disk takes minutes.

_open_folders: dict[str, int] = {}


class Server(ABC):
    name: ClassVar[str]
    program: ClassVar[str]
    stop_signal: ClassVar[int] = SIGTERM

    def __init__(self, home: Path) -> None:
        self.home = private_folder(home)
        self.folder = private_folder(self.home / self.name.lower())
        # Neither the user's secrets nor their PG* and locale settings reach a server.
        env = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        log = self.home / "logs" / f"{self.name.lower()}.log"
        self.child = Child(self.name, [], env, log, self.stop_signal, cwd=self.folder)
        self._lock: ExitStack | None = None
        # Shown in the title of each of the server's processes, and of no other's.
        identity = self.folder.stat()
        place = f"{identity.st_dev} {identity.st_ino} {self.folder}"
        self._tag = f"datamill-{hashlib.sha256(os.fsencode(place)).hexdigest()[:16]}"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Start the server unless it is running, and return when it answers."""
        try:
            self.launch()
            self.child.wait_until(self._answers, START_SECONDS)
        except BaseException:
            self.stop()
            raise

    def launch(self) -> None:
        """Begin to start, without waiting for an answer."""
        if self.child.alive:
            return
        if self._lock is None:
            held = ExitStack()
            held.enter_context(lock(self.home, self.name.lower()))
            self._lock = held
        self._kill_leftovers()
        self.child.argv = self._prepare(install() / "bin" / self.program)
        self.child.start()

    def stop(self, timeout: float = 30) -> None:
        try:
            self.child.stop(timeout)
        finally:
            if self._lock:
                self._lock.close()
                self._lock = None

    @abstractmethod
    def _prepare(self, program: Path) -> list[str | Path]:
        """Make the folder fit to start from, and return the server's command."""

    @abstractmethod
    def _answers(self) -> bool: ...

    @property
    def _socket_folder(self) -> str:
        """A path to the folder that every client takes. An alias works for as long as this process lives."""
        if PLAIN_PATH.fullmatch(str(self.folder)):
            return str(self.folder)
        if self._tag not in _open_folders:
            _open_folders[self._tag] = os.open(self.folder, os.O_PATH)
        return f"/proc/{os.getpid()}/fd/{_open_folders[self._tag]}"

    def _kill_leftovers(self) -> None:
        """We hold the lock, so a process with our tag has lost its supervisor. Pid files prove nothing."""
        while leftovers := [process for process in map(self._if_ours, psutil.pids()) if process]:
            for process in leftovers:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(POLL_SECONDS)

    def _if_ours(self, pid: int) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if (
                process.name() == self.program
                and process.uids().real == self.folder.stat().st_uid
                and self._tag in " ".join(process.cmdline())
            ):
                return process
        return None
