"""A supervised process that never outlives its supervisor and leaves no descendant behind."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGTERM

from cli.embedded.errors import ChildFailed

__all__ = ["Child", "ChildFailed"]

KEEPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
POLL_SECONDS = 0.003
LOG_TAIL_BYTES = 2000
LOG_ROTATION_BYTES = 10_000_000


class Child:
    """A program in a session of its own, under a keeper (see keeper.py).

    `env` replaces the environment. Output is appended to `log`, or else goes where the supervisor's does.
    """

    def __init__(
        self,
        name: str,
        argv: Sequence[str | Path],
        env: Mapping[str, str] | None = None,
        log: Path | None = None,
        stop_signal: int = SIGTERM,
        *,
        cwd: Path | None = None,
        stdin: Path = Path(os.devnull),
    ) -> None:
        self.name, self.argv, self.env, self.log = name, argv, env, log
        self.stop_signal, self.cwd, self.stdin = stop_signal, cwd, stdin
        self._keeper: subprocess.Popen[bytes] | None = None
        self._channel: socket.socket | None = None
        self._channel_turn = threading.RLock()
        self._pid = 0
        self._log_start = 0

    @property
    def pid(self) -> int:
        """The program's process id at its latest start."""
        if not self._pid:
            raise ChildFailed(f"{self.name} has not been started.")
        return self._pid

    @property
    def alive(self) -> bool:
        """False once the program and all its descendants have ended."""
        return self._keeper is not None and self._keeper.poll() is None

    @property
    def returncode(self) -> int | None:
        """As a shell gives it (128 + N after signal N), or None until the program has ended."""
        return self._keeper.poll() if self._keeper else None

    def start(self, ready: Callable[[], bool] | None = None, timeout: float = 60) -> None:
        """Run the program unless it is running. With `ready`, return only when that holds."""
        if not self.alive:
            self._spawn()
        if ready:
            self.wait_until(ready, timeout)

    def wait_until(self, ready: Callable[[], bool], timeout: float = 60) -> None:
        """Raise ChildFailed if the program ends first; or, having killed it, if time runs out."""
        deadline = time.monotonic() + timeout
        while not ready():
            if not self.alive:
                raise self.failure()
            if time.monotonic() > deadline:
                self.kill()
                raise self.failure(f"was not ready after {timeout:g} seconds")
            time.sleep(POLL_SECONDS)

    def run(self) -> None:
        """Run the program to its end, which must be a success."""
        try:
            self.start()
            self._wait()
        finally:
            self.kill()
        if self.returncode:
            raise self.failure()

    def signal(self, number: int) -> None:
        """Signal the program, if it still runs. SIGCONT also wakes its descendants."""
        with self._channel_turn, suppress(ConnectionError):
            if self._keeper and self._channel:
                self._keeper.send_signal(SIGCONT)
                self._channel.send(bytes([number]), socket.MSG_NOSIGNAL)
                self._channel.recv(1)

    def stop(self, timeout: float = 10) -> None:
        """Send the stop signal, and kill what is left after the timeout or a second Ctrl-C."""
        try:
            self.signal(self.stop_signal)
            self.signal(SIGCONT)
            self._wait(timeout)
        finally:
            self.kill()

    def kill(self) -> None:
        """SIGKILL the program and its descendants, and return when they are gone."""
        self.signal(SIGKILL)
        self._wait()
        self._hang_up()

    def failure(self, what: str | None = None) -> ChildFailed:
        """The error to raise for an unexpected end, with the last that this start logged."""
        message = f"{self.name} {what or f'ended with status {self.returncode}'}."
        if self.log is None or not self.log.exists():
            return ChildFailed(f"{message} See its output above.")
        with self.log.open("rb") as log:
            log.seek(max(self._log_start, self.log.stat().st_size - LOG_TAIL_BYTES))
            tail = log.read().decode(errors="replace").strip()
        return ChildFailed(f"{message} The end of {self.log}:\n{tail or '(nothing was logged)'}")

    def _spawn(self) -> None:
        self._hang_up()
        with self._channel_turn, ExitStack() as files:
            self._channel, theirs = socket.socketpair()
            self._channel.setblocking(True)  # Whatever the process's default timeout is.
            theirs.setblocking(True)
            files.enter_context(theirs)
            output = files.enter_context(self._prepared(self.log).open("ab")) if self.log else None
            self._keeper = subprocess.Popen(
                [*KEEPER, str(theirs.fileno()), str(int(self.stop_signal)), *self.argv],
                env=self.env,
                cwd=self.cwd,
                stdin=files.enter_context(self.stdin.open("rb")),
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
            theirs.close()
            self._pid = int(self._channel.recv(16) or 0)
        if not self._pid:
            self.kill()
            raise self.failure("could not be started")

    def _prepared(self, log: Path) -> Path:
        log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if log.exists() and log.stat().st_size > LOG_ROTATION_BYTES:
            log.replace(f"{log}.old")
        log.touch(mode=0o600)
        self._log_start = log.stat().st_size
        return log

    def _wait(self, timeout: float = float("inf")) -> None:
        deadline = time.monotonic() + timeout
        while self.alive and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)

    def _hang_up(self) -> None:
        with self._channel_turn:
            if self._channel:
                self._channel.close()
                self._channel = None
