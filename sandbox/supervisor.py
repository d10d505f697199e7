"""Follows one script from the owner's process: takes its output, and stops it at a limit or on request."""

import json
import os
import select
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from sandbox import usage
from sandbox.cancellation import Cancellation
from sandbox.folder import RunFolder
from sandbox.launcher import ForkServer
from sandbox.models import Limit, Limits
from sandbox.protocol import NUMBER, REPORT_BYTES, Descriptors, Job
from sandbox.reads import Reads

TICK_SECONDS = 0.05
SERVER_PATIENCE_SECONDS = 30


class ServerGone(Exception):
    """The fork server did not take the request, so the script has not started."""


@dataclass
class Ending:
    """What was seen of a script. The bytes are the script's own, and untrusted."""

    stdout: bytearray = field(default_factory=bytearray)
    stderr: bytearray = field(default_factory=bytearray)
    report: bytearray = field(default_factory=bytearray)
    exit_code: int | None = None  # None if the server died first
    limit: Limit | None = None
    seconds: float = 0


class Supervisor:
    def __init__(self, folder: RunFolder, reads: Reads, limits: Limits, cancellation: Cancellation) -> None:
        self._folder, self._reads, self._limits, self._cancellation = folder, reads, limits, cancellation
        self._ending = Ending()
        self._pipes: dict[int, bytearray] = {}

    def run(self, server: ForkServer, code: str) -> Ending:
        """Returns, or raises, only once the script is dead."""
        started = time.monotonic()
        with ExitStack() as cleanup:
            control = self._request(server, code, cleanup)
            try:
                pid = self._await_pid(control)
                self._follow(control, pid)
            finally:
                control.shutdown(socket.SHUT_WR)  # kills the script, if it still runs
                self._ending.exit_code = _receive(control)
            self._ending.seconds = time.monotonic() - started
            for pipe in list(self._pipes):
                while self._take(pipe):
                    pass
        return self._ending

    def _request(self, server: ForkServer, code: str, cleanup: ExitStack) -> socket.socket:
        folder, limits = self._folder, self._limits
        paths = str(folder.work), str(folder.view), str(folder.temporary)
        with ExitStack() as handed_over:
            control, theirs = socket.socketpair()
            cleanup.enter_context(control)
            handed_over.enter_context(theirs)
            job = handed_over.enter_context(tempfile.TemporaryFile(dir=folder.root))
            job.write(json.dumps(Job(code, *paths, limits.memory_mb, limits.disk_mb)).encode())
            job.seek(0)
            ends = []
            for sink in (self._ending.stdout, self._ending.stderr, self._ending.report):
                reading, writing = os.pipe()
                cleanup.callback(os.close, reading)
                handed_over.callback(os.close, writing)
                os.set_blocking(reading, False)
                self._pipes[reading] = sink
                ends.append(writing)
            try:
                server.request(limits.seconds, Descriptors(theirs.fileno(), job.fileno(), *ends))
            except OSError as error:
                raise ServerGone from error
        control.settimeout(SERVER_PATIENCE_SECONDS)
        return control

    def _await_pid(self, control: socket.socket) -> int:
        pid = _receive(control)
        if pid is None:
            raise ServerGone
        return pid

    def _follow(self, control: socket.socket, pid: int) -> None:
        """Until the script ends or passes a limit."""
        now = time.monotonic()
        deadline, next_tick, next_count = now + self._limits.seconds, now, now + TICK_SECONDS
        while not self._ending.limit and self._pump(control, next_tick - time.monotonic()):
            now = time.monotonic()
            if now < next_tick:
                continue
            next_tick = now + TICK_SECONDS
            self._cancellation.check()
            with suppress(ConnectionError):
                control.send(b".", socket.MSG_NOSIGNAL)
            if now >= deadline:
                return
            if now >= next_count and not self._ending.limit:
                began = time.monotonic()
                self._ending.limit = usage.exceeded(self._limits, self._folder, pid)
                next_count = now + min(1, 5 * (time.monotonic() - began))  # rarer with very many inputs

    def _pump(self, control: socket.socket, seconds: float) -> bool:
        """Take what arrives within `seconds`. False once the server has news of the script's end."""
        poll = select.poll()
        for descriptor in (control.fileno(), self._reads.descriptor, *self._pipes):
            poll.register(descriptor, select.POLLIN)
        ready = {descriptor for descriptor, _ in poll.poll(max(seconds, 0) * 1000)}
        for pipe in ready.intersection(self._pipes):
            self._take(pipe)
        if self._reads.descriptor in ready:
            self._reads.collect()
        return control.fileno() not in ready

    def _take(self, pipe: int) -> bool:
        try:
            chunk = os.read(pipe, 65536)
        except BlockingIOError:
            return False
        ending, sink = self._ending, self._pipes[pipe]
        if sink is ending.report:
            room = REPORT_BYTES - len(sink)
        else:
            room = self._limits.output_bytes - len(ending.stdout) - len(ending.stderr)
        sink += chunk[:room]
        if len(chunk) > room:
            ending.limit = ending.limit or "output"
        if not chunk:
            del self._pipes[pipe]
        return bool(chunk)


def _receive(control: socket.socket) -> int | None:
    try:
        message = control.recv(NUMBER.size)
    except (ConnectionError, TimeoutError):
        return None
    return int(NUMBER.unpack(message)[0]) if message else None
