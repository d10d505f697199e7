"""Proves at start that a script works, and that it is confined."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from sandbox.errors import SandboxUnavailable
from sandbox.models import Execution, Limits
from sandbox.support import COMPOSE

Run = Callable[[str, Mapping[str, Path], Limits], AbstractContextManager[Execution]]

SCRIPT = """
import os, socket

open("input").close()
open("output", "w").close()
result = []
for name, attempt in {{
    "read a file outside its run": lambda: open({canary!r}),
    "write to an input": lambda: open("input", "a"),
    "make a socket": socket.socket,
    "start a process": lambda: os.fork() or os._exit(0),
    "signal another process": lambda: os.kill(os.getppid(), 0),
}}.items():
    try:
        attempt()
    except PermissionError:
        continue
    result.append(name)
"""


def check(run: Run, folder: Path) -> None:
    canary = folder / "canary"
    canary.touch()
    with run(SCRIPT.format(canary=str(canary)), {"input": canary}, Limits()) as execution:
        if execution.result is None:
            cause = f"{execution.error.message if execution.error else ''} {execution.stderr[-1000:]}".strip()
        elif execution.result.value:
            cause = f"a script was able to {execution.result.value}"
        else:
            return
    raise SandboxUnavailable(
        f"The sandbox failed its self-test, so no code will run: {cause}\n"
        "Check that Landlock and seccomp are allowed here, and that Datamill's data is outside Python's "
        f"library folders, or {COMPOSE}."
    )
