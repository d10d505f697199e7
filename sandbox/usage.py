"""The limits that the kernel has no per-process setting for: threads, files and total disk space."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sandbox.folder import RunFolder, walk
from sandbox.models import Limit, Limits
from sandbox.protocol import MB


def exceeded(limits: Limits, folder: RunFolder, pid: int | None) -> Limit | None:
    """The limit that the run is over, if any. `pid` is None once the script has ended."""
    threads: list[Path] = []
    hidden: dict[int, int] = {}
    with suppress(FileNotFoundError, ProcessLookupError, PermissionError):  # It may be exiting.
        if pid is not None:
            threads = list(Path(f"/proc/{pid}/task").iterdir())
        if threads:  # The first thread may have ended, and then it shows no files.
            hidden = _deleted_files(threads[-1], folder, limits.disk_mb * MB)
    if len(threads) > limits.threads:
        return "threads"
    files, size = len(hidden) - len(folder.input_folders), sum(hidden.values())
    try:
        for each in _sizes(folder):
            files, size = files + 1, size + each
            if files > limits.files or size > limits.disk_mb * MB:
                break
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        return "files"  # nested too deeply to be counted
    if files > limits.files:
        return "files"
    return "disk" if size > limits.disk_mb * MB else None


def _sizes(folder: RunFolder) -> Iterator[int]:
    for entry in walk(folder.work, folder.temporary):
        with suppress(FileNotFoundError, NotADirectoryError):
            status = entry.stat(follow_symlinks=False)
            yield status.st_size if stat.S_ISREG(status.st_mode) else 0


def _deleted_files(thread: Path, folder: RunFolder, largest: int) -> dict[int, int]:
    """Sizes by inode of the files that have no name but still take space, such as a TemporaryFile."""
    sizes = {}
    run = os.fsencode(folder.root)
    for line in (thread / "maps").read_bytes().splitlines():
        if line.endswith(b" (deleted)") and run in line:
            sizes[int(line.split()[4])] = largest  # Unless it is also open, its size cannot be seen.
    for descriptor in (thread / "fd").iterdir():
        with suppress(FileNotFoundError):
            status = descriptor.stat()
            if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
                sizes[status.st_ino] = status.st_size
    return sizes
