"""Notes which inputs a script opens, in Python or in C, through inotify on the run's view."""

import os
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sandbox import libc
from sandbox.errors import SandboxUnavailable

IN_OPEN, IN_OVERFLOW, IN_ISDIR = 0x20, 0x4000, 0x40000000
EVENT = struct.Struct("iIII")


class Reads:
    """Serves one run at a time. It is reused, because closing an inotify instance takes milliseconds.

    A folder's watch reports only opens through that folder, so runs that share a blob stay apart.
    """

    def __init__(self) -> None:
        self.descriptor = _inotify("inotify_init1", os.O_NONBLOCK | os.O_CLOEXEC)
        self._prefixes: dict[int, str] = {}
        self._opened: set[str] = set()
        self._overflowed = False

    def watch(self, view: Path, folders: Iterable[str]) -> None:
        """Start afresh. The watches of the last run went with its folders."""
        while self.collect():
            pass
        self._opened, self._overflowed = set(), False
        self._prefixes = {
            _inotify("inotify_add_watch", self.descriptor, os.fsencode(view / prefix), IN_OPEN): prefix
            for prefix in ("", *(f"{folder}/" for folder in folders))
        }

    def collect(self) -> bool:
        """Take a batch of events off the kernel's queue. False if there was none."""
        events, offset = b"", 0
        with suppress(BlockingIOError):
            events = os.read(self.descriptor, 65536)
        while offset < len(events):
            watch, mask, _, length = EVENT.unpack_from(events, offset)
            offset += EVENT.size + length
            self._overflowed |= bool(mask & IN_OVERFLOW)
            if watch in self._prefixes and not mask & IN_ISDIR:
                name = os.fsdecode(events[offset - length : offset].rstrip(b"\0"))
                self._opened.add(self._prefixes[watch] + name)
        return bool(events)

    def among(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that were opened; all of them if the kernel dropped events."""
        while self.collect():
            pass
        return sorted(name for name in names if self._overflowed or name in self._opened)

    def close(self) -> None:
        os.close(self.descriptor)


def _inotify(function: str, *arguments: int | bytes) -> int:
    try:
        return libc.call(function, *arguments)
    except OSError as error:
        raise SandboxUnavailable(
            f"The sandbox cannot watch a script's inputs ({error.strerror}). Raise the sysctls "
            "fs.inotify.max_user_instances and fs.inotify.max_user_watches."
        ) from error
