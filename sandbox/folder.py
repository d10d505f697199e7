"""The folders of one run.

`view` holds the inputs as hard links and is read-only to the script. `work` is the script's working
directory, with a symlink to each input: a write through one lands in the view, and is refused.
"""

import os
import stat
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from sandbox.cancellation import Cancellation
from sandbox.protocol import MB
from sandbox.scratch import remove


class RunFolder:
    def __init__(self, parent: Path) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="run-", dir=parent))
        self.work, self.view, self.temporary = self.root / "work", self.root / "inputs", self.root / "tmp"
        self.input_folders: set[str] = set()
        for folder in (self.work, self.view, self.temporary):
            folder.mkdir()

    def add(self, inputs: Mapping[str, Path], cancellation: Cancellation) -> None:
        self.input_folders = _folders_of(inputs)
        for name in sorted(self.input_folders):
            cancellation.check()
            (self.view / name).mkdir()
            (self.work / name).mkdir()
        view = os.open(self.view, os.O_PATH)  # With a dir_fd, link() follows a blob that is a symlink.
        try:
            for name, blob in inputs.items():
                cancellation.check()
                if not _link(blob, name, view):
                    _copy(blob, self.view / name, cancellation)
                # A short target is stored in the link's inode, which is much quicker than a block of its own.
                (self.work / name).symlink_to(f"{'../' * name.count('/')}../{self.view.name}/{name}")
        finally:
            os.close(view)

    def artifacts(self) -> dict[str, Path]:
        """Call only once the script is dead, when no file can change into a link any more."""
        found = {}
        for entry in walk(self.work):
            if entry.is_file(follow_symlinks=False):
                path = Path(entry.path)
                path.chmod(0o600)
                found[os.fsencode(path.relative_to(self.work)).decode(errors="backslashreplace")] = path
        return dict(sorted(found.items()))

    def remove(self) -> None:
        remove(self.root)


def walk(*roots: Path) -> Iterator[os.DirEntry[str]]:
    """The files and folders beneath `roots`, without the symlinks. A running script may be changing them."""
    pending = [str(root) for root in roots]
    while pending:
        try:
            entries = os.scandir(pending.pop())
        except (FileNotFoundError, NotADirectoryError):
            continue
        with entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                if not entry.is_symlink():
                    yield entry


def _link(blob: Path, name: str, view: int) -> bool:
    status = blob.stat()
    if status.st_uid != os.geteuid() and not status.st_mode & stat.S_IROTH:
        return False  # Root can read it, but root's script, having no capabilities, could not.
    try:
        os.link(blob, name, dst_dir_fd=view)
    except OSError:  # on another file system, protected, or linked too often
        return False
    return True


def _copy(blob: Path, target: Path, cancellation: Cancellation) -> None:
    with blob.open("rb") as source, target.open("wb") as sink:
        while os.sendfile(sink.fileno(), source.fileno(), None, 16 * MB):
            cancellation.check()


def _folders_of(inputs: Mapping[str, Path]) -> set[str]:
    folders: set[str] = set()
    for name in inputs:
        parts = name.split("/")
        if "\0" in name or any(part in ("", ".", "..") or len(os.fsencode(part)) > 255 for part in parts):
            raise ValueError(
                f"{name!r} cannot name an input. Use a relative path with no '..' or overlong part."
            )
        folders.update("/".join(parts[:end]) for end in range(1, len(parts)))
    if both := folders.intersection(inputs):
        raise ValueError(f"{min(both)!r} names both an input and a folder of inputs. Rename one of them.")
    return folders
