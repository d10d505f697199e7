"""One owner's folder in a scratch space that several owners share."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path


class Scratch:
    """The folder is locked while its owner lives, which is how a later start tells the stale ones."""

    def __init__(self, root: Path) -> None:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root = root.resolve()
        turn = _lock(self.root, fcntl.LOCK_EX)  # or a folder just made, and not yet locked, would look stale
        try:
            self._clear_stale()
            self.folder = Path(tempfile.mkdtemp(prefix="owner-", dir=self.root))
            self._held = _lock(self.folder, fcntl.LOCK_EX)
        finally:
            os.close(turn)

    def close(self) -> None:
        remove(self.folder)
        os.close(self._held)

    def _clear_stale(self) -> None:
        for folder in self.root.glob("owner-*"):
            try:
                held = _lock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                continue
            remove(folder)
            os.close(held)


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (RecursionError, OSError):  # A script can nest folders deeper than rmtree can follow.
        subprocess.run(["rm", "-rf", "--", folder], check=False)


def _lock(folder: Path, mode: int) -> int:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, mode)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
