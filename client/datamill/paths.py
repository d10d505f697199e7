"""Local files and folders, and the names that they get on the server."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from datamill.errors import DatamillError

StrPath = str | os.PathLike[str]


def named_files(paths: Iterable[StrPath]) -> dict[str, Path]:
    """Relative paths keep their names. If any is not, all are named from the folder that they share."""
    given = [Path(path) for path in paths]
    for path in given:
        if not (path.is_file() or path.is_dir()):
            raise DatamillError(f"{path} is not a file or a folder. Check the path.")
    base = Path()
    if any(path.is_absolute() or ".." in path.parts for path in given):
        given = [Path(os.path.normpath(path.absolute())) for path in given]
        base = Path(os.path.commonpath([path.parent for path in given]))
    return {_printable(file.relative_to(base)): file for path in given for file in _files_in(path)}


def _printable(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")


def _files_in(path: Path) -> Iterator[Path]:
    """Hidden files such as `.env` are sent only when they are named themselves."""
    if path.is_file():
        yield path
    elif path.is_dir():
        for entry in sorted(path.iterdir()):
            loops = entry.is_symlink() and path.resolve().is_relative_to(entry.resolve())
            if not entry.name.startswith(".") and not loops:
                yield from _files_in(entry)
