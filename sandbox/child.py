"""A script's process, from the fork to its exit."""

import atexit
import gc
import io
import json
import linecache
import mmap
import os
import signal
import sys
import tempfile
import threading
import traceback
from contextlib import chdir, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from sandbox import databases, libc
from sandbox.confinement import Confinement
from sandbox.declaration import declare
from sandbox.failure import describe
from sandbox.figures import Figures
from sandbox.protocol import MB, SCRIPT_NAME, Descriptors, Job

REPORT = 3
RESERVE_BYTES = 32 * MB


def main(descriptors: Descriptors, confinement: Confinement) -> NoReturn:
    status = 1
    try:
        job = _leave_server(descriptors)
        reserve = mmap.mmap(-1, RESERVE_BYTES)  # Given back later, so a MemoryError can be reported.
        _move_in(job)
        confinement.apply(job)
        report = json.dumps(_run(job, reserve))
        with os.fdopen(REPORT, "w", encoding="ascii") as sink:
            sink.write(report)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _leave_server(descriptors: Descriptors) -> Job:
    """Keep only this run's descriptors."""
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with os.fdopen(descriptors.job, "rb") as source:
        job = Job(*json.load(source))
    os.dup2(descriptors.stdout, 1)
    os.dup2(descriptors.stderr, 2)
    os.dup2(descriptors.report, REPORT)
    os.closerange(REPORT + 1, max(int(each.name) for each in Path("/proc/self/fd").iterdir()) + 1)
    sys.stdout, sys.stderr = _unbuffered(1), _unbuffered(2)
    atexit._clear()
    return job


def _unbuffered(descriptor: int) -> io.TextIOWrapper:
    """Nothing waits in a buffer, so what was printed before a crash is kept."""
    raw = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, "utf-8", errors="backslashreplace", write_through=True)


def _move_in(job: Job) -> None:
    os.umask(0o077)
    os.chdir(job.work)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = job.temporary
    sys.argv = [SCRIPT_NAME]
    np.random.seed()
    databases.open_inputs_as_immutable(Path(job.view))


def _run(job: Job, reserve: mmap.mmap) -> dict[str, Any]:
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = f"{job.work}/{SCRIPT_NAME}"
    figures = Figures(Path(job.work))
    report: dict[str, Any]
    try:
        with reserve:
            _execute(job.code, script)
        figures.save_unsaved()
        report = {"result": declare(vars(script).get("result"))}
    except BaseException as error:
        report = describe(error)
    _shut_down(script)
    return report


def _execute(code: str, script: ModuleType) -> None:
    code = code.removeprefix("\ufeff")
    lines = io.StringIO(code, newline=None).readlines()
    linecache.cache[SCRIPT_NAME] = (len(code), None, lines, SCRIPT_NAME)
    try:
        with chdir(".."):  # or a SyntaxError would quote from an input that has the script's name
            compiled = compile(code, SCRIPT_NAME, "exec", dont_inherit=True)
        exec(compiled, vars(script))
    except SystemExit as exit_:
        if exit_.code not in (None, 0):
            raise
    threading._shutdown()  # type: ignore[attr-defined]  # Waits for threads and pools, as Python does.


def _shut_down(script: ModuleType) -> None:
    """Finish the files that the script left open, as Python would at exit and `os._exit` does not."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():  # only the script's own: the server's are frozen
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(Exception):
                each.flush()
    vars(script).clear()
    gc.collect()
    libc.call("fflush", None)
