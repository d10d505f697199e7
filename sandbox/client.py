"""The owner's side of the sandbox."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from sandbox import selftest, support
from sandbox.cancellation import Cancellation
from sandbox.errors import SandboxUnavailable
from sandbox.folder import RunFolder
from sandbox.launcher import ForkServer, package_folder
from sandbox.models import Execution, Limits
from sandbox.outcome import conclude
from sandbox.reads import Reads
from sandbox.scratch import Scratch
from sandbox.supervisor import Ending, ServerGone, Supervisor


class Sandbox:
    """Runs scripts, from any number of threads. Scripts may also import `packages`, which are preloaded."""

    def __init__(self, scratch: Path, packages: Sequence[str] = ()) -> None:
        self._root, self._packages = scratch, packages
        self._package_folders: list[str] = []
        self._lock = threading.Lock()
        self._scratch: Scratch | None = None
        self._server: ForkServer | None = None
        self._idle_reads: list[Reads] = []

    def start(self) -> None:
        """Launch the fork server and test its confinement. Raises SandboxUnavailable."""
        if problem := support.problem():
            raise SandboxUnavailable(problem)
        self._package_folders = [package_folder(name) for name in self._packages]
        with self._lock:
            scratch = self._scratch = self._scratch or Scratch(self._root)
        try:
            selftest.check(self.run, scratch.folder)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Kill the server and any running script, and delete this sandbox's folders."""
        with self._lock:
            if self._server:
                self._server.close()
            if self._scratch:
                self._scratch.close()
            self._server = self._scratch = None
            while self._idle_reads:
                self._idle_reads.pop().close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def run(
        self,
        code: str,
        inputs: Mapping[str, Path],
        limits: Limits,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Iterator[Execution]:
        """Run `code` with `inputs` readable by their names. Artifacts are deleted when the block ends."""
        cancellation = Cancellation(cancelled)
        cancellation.check()
        with ExitStack() as cleanup:
            reads = cleanup.enter_context(self._borrow_reads())
            folder = RunFolder(self._started().folder)
            cleanup.callback(folder.remove)
            folder.add(inputs, cancellation)
            reads.watch(folder.view, folder.input_folders)
            ending = self._supervise(lambda: Supervisor(folder, reads, limits, cancellation), code)
            execution = conclude(ending, folder, inputs, limits, self._package_folders)
            execution.files_read = reads.among(inputs)
            yield execution

    def _supervise(self, supervisor: Callable[[], Supervisor], code: str) -> Ending:
        for _ in range(2):
            server = self._live_server()
            try:
                ending = supervisor().run(server, code)
            except ServerGone:
                self._discard(server)
                continue
            if ending.exit_code is None:
                self._discard(server)
            return ending
        raise SandboxUnavailable("The sandbox's fork server keeps dying. Check the host's free memory.")

    def _started(self) -> Scratch:
        if scratch := self._scratch:
            return scratch
        raise SandboxUnavailable("The sandbox is not running. Call start() first.")

    def _live_server(self) -> ForkServer:
        with self._lock:
            self._server = self._server or ForkServer(self._started(), self._package_folders)
            return self._server

    def _discard(self, server: ForkServer) -> None:
        with self._lock:
            if self._server is server:
                server.close()
                self._server = None

    @contextmanager
    def _borrow_reads(self) -> Iterator[Reads]:
        with self._lock:
            reads = self._idle_reads.pop() if self._idle_reads else Reads()
        try:
            yield reads
        finally:
            with self._lock:
                if self._scratch:
                    self._idle_reads.append(reads)
                else:
                    reads.close()
