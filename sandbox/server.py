"""The fork server: imports the libraries once, then forks a child for each script and reaps it.

It has one thread, so forking is safe and a child's parent-death signal follows the whole process.
"""

import gc
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sandbox import child, warmup
from sandbox.confinement import Confinement
from sandbox.protocol import NUMBER, READY, SECONDS, Descriptors

TICK_SECONDS = 0.25
SILENCE_SECONDS = 2


@dataclass
class Script:
    pid: int
    control: socket.socket
    deadline: float
    heard_at: float
    killed: bool = False
    paused: bool = False

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        self.killed = True

    def listen(self) -> None:
        self.heard_at = time.monotonic()
        with suppress(ConnectionError):
            if self.control.recv(4096):
                return
        self.kill()

    def police(self, now: float) -> None:
        """Enforce the time limit. The owner watches the other limits, so pause while it is silent."""
        silent = now - self.heard_at > SILENCE_SECONDS
        if now >= self.deadline:
            self.kill()
        elif silent or self.paused:
            os.kill(self.pid, signal.SIGSTOP if silent else signal.SIGCONT)
            self.paused = silent

    def tell(self, number: int) -> None:
        with suppress(ConnectionError):
            self.control.sendall(NUMBER.pack(number))


class Server:
    def __init__(self, requests: socket.socket, confinement: Confinement) -> None:
        self._requests = requests
        self._confinement = confinement
        self._scripts: dict[int, Script] = {}
        self._signals, wakeup = os.pipe2(os.O_NONBLOCK)
        signal.set_wakeup_fd(wakeup)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self, owner: int) -> None:
        # A fork of the owner can hold the socket open after the owner dies, so watch the parent too.
        while os.getppid() == owner:
            ready = self._wait()
            for script in self._scripts.values():
                if script.control.fileno() in ready:
                    script.listen()
                script.police(time.monotonic())
            if self._signals in ready:
                os.read(self._signals, 4096)
                self._reap()
            if self._requests.fileno() in ready:
                message, descriptors, _, _ = socket.recv_fds(self._requests, 64, len(Descriptors._fields))
                if not message:
                    return
                self._fork(SECONDS.unpack(message)[0], Descriptors(*descriptors))

    def _wait(self) -> set[int]:
        poll = select.poll()
        controls = [script.control.fileno() for script in self._scripts.values() if not script.killed]
        for descriptor in (self._requests.fileno(), self._signals, *controls):
            poll.register(descriptor, select.POLLIN)
        return {descriptor for descriptor, _ in poll.poll(TICK_SECONDS * 1000)}

    def _fork(self, seconds: float, descriptors: Descriptors) -> None:
        pid = os.fork()
        if pid == 0:
            child.main(descriptors, self._confinement)
        for descriptor in descriptors[1:]:
            os.close(descriptor)
        now = time.monotonic()
        self._scripts[pid] = Script(pid, socket.socket(fileno=descriptors.control), now + seconds, now)
        self._scripts[pid].tell(pid)

    def _reap(self) -> None:
        for pid in list(self._scripts):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                script = self._scripts.pop(pid)
                script.tell(os.waitstatus_to_exitcode(status))
                script.control.close()


def main(owner: str, requests: str, *packages: str) -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, [])  # The mask of the owner's thread survives exec.
    fonts = warmup.load_libraries()
    for package in packages:
        warmup.load_package(Path(package))
    confinement = Confinement([*packages, *fonts])
    # What cannot be read should be "no such module", not a permission error.
    sys.path[:] = [entry for entry in sys.path if any(map(Path(entry).is_relative_to, confinement.readable))]
    if len(list(Path("/proc/self/task").iterdir())) > 1:
        sys.exit("A preloaded module started a thread, so forking is unsafe. Import it later instead.")
    gc.collect()
    gc.freeze()  # Otherwise each child's first collection copies every page.
    channel = socket.socket(fileno=int(requests))
    server = Server(channel, confinement)
    channel.send(READY)
    server.serve(int(owner))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
