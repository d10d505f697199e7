"""One stack at a time in a home. The kernel drops the lock when its holder dies, so none goes stale."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from weakref import WeakSet

from cli.embedded.errors import EmbeddedError, HomeInUse

__all__ = ["HomeInUse", "lock", "private_folder"]

_held: WeakSet[FileIO] = WeakSet()


def private_folder(path: Path) -> Path:
    """Make a folder that no other user can enter, and return its real path."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.stat().st_mode & 0o1002 == 0o1002:  # Such as /tmp: closing it would break the machine.
            raise PermissionError(0, "it is shared by all users")
        path.chmod(0o700)
    except OSError as error:
        raise EmbeddedError(
            f"Cannot keep data in {path}: {error.strerror}. Set DATAMILL_HOME to a folder of your own."
        ) from error
    return path.resolve()


@contextmanager
def lock(home: Path, name: str = "datamill") -> Iterator[None]:
    """Hold the home's lock of this name, or raise HomeInUse at once."""
    with (private_folder(home) / f"{name}.lock").open("a+b", buffering=0) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.seek(0)
            holder = file.read().decode() or "unknown"
            raise HomeInUse(
                f"Datamill is already running from {home} (process {holder}). "
                "Stop it, or set DATAMILL_HOME to another folder."
            ) from None
        _held.add(file)
        file.truncate(0)
        file.write(b"%d" % os.getpid())
        yield


def _close_inherited() -> None:
    """Exec closes the files by itself, but a bare fork would keep the lock past its holder's death."""
    for file in _held:
        file.close()


os.register_at_fork(after_in_child=_close_inherited)
