"""The owner's handle on its fork server."""

import importlib.util
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from sandbox.errors import SandboxUnavailable
from sandbox.protocol import READY, SECONDS, Descriptors
from sandbox.scratch import Scratch

START_SECONDS = 300
# The whole environment: nothing of the owner's, which holds secrets, is passed on.
ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PATH": "/usr/bin:/bin",
    "MPLBACKEND": "Agg",
    "JOBLIB_MULTIPROCESSING": "0",
    # The server must have one thread when it forks.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    # The memory limit counts address space, so allocators must not reserve more than they use.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_ARENA_MAX": "2",
}


class ForkServer:
    def __init__(self, scratch: Scratch, packages: Sequence[str]) -> None:
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        log = scratch.folder / "server.log"
        own = {"HOME": str(scratch.folder), "MPLCONFIGDIR": str(scratch.root / "matplotlib")}
        # Some Pythons find their own libpython through this.
        own |= {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
        python = [sys.executable, "-I", "-B", "-u", "-X", "utf8"]
        with theirs, log.open("wb") as output:
            self.process = subprocess.Popen(
                [*python, "-m", "sandbox.server", str(os.getpid()), str(theirs.fileno()), *packages],
                env=ENVIRONMENT | own,
                cwd=scratch.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C and Ctrl-Z are for the owner.
            )
        self._requests.settimeout(START_SECONDS)
        ready = False
        try:
            with suppress(TimeoutError):
                ready = self._requests.recv(len(READY)) == READY
        finally:
            if not ready:
                self.close()
        if not ready:
            said = log.read_text(errors="replace")[-2000:].strip() or "nothing"
            raise SandboxUnavailable(
                f"The sandbox did not start. Mend the cause or reinstall Datamill. Its server said: {said}"
            )

    def request(self, seconds: float, descriptors: Descriptors) -> None:
        socket.send_fds(self._requests, [SECONDS.pack(seconds)], descriptors)

    def close(self) -> None:
        """Running scripts die with the server."""
        self.process.kill()
        self.process.wait()
        self._requests.close()


def package_folder(name: str) -> str:
    spec = importlib.util.find_spec(name)
    if spec is None or not spec.submodule_search_locations:
        raise SandboxUnavailable(f"Scripts need the package {name!r}, which is missing. Reinstall Datamill.")
    return next(iter(spec.submodule_search_locations))
