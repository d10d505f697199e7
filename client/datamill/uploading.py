"""Sends files a few hundred to a request, leaving out those that the server has."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from datamill.errors import DatamillError
from datamill.models.files import File, Uploaded
from datamill.transport import Transport

# One request holds its files open, and is sent again whole if it fails. Reading starts when it ends.
REQUEST_FILES = 96
REQUEST_BYTES = 64 << 20

Report = Callable[[int], object]


class _Counted(io.FileIO):
    """A file that reports how much of it is read."""

    def __init__(self, path: Path, report: Report) -> None:
        super().__init__(path)
        self._report = report

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._report(len(data))
        return data


def upload(
    transport: Transport,
    params: dict[str, Any],
    files: Mapping[str, Path],
    present: Iterable[File],
    report: Report,
) -> list[File]:
    """The stored files, in the order given."""
    stored = {file.name: file for file in present if file.name in files and _is_same(files[file.name], file)}
    report(sum(file.size for file in stored.values()))
    rejected = []
    for some in _requests({name: path for name, path in files.items() if name not in stored}):
        with ExitStack() as opened:
            parts = [
                ("files", (name, opened.enter_context(_Counted(path, report)))) for name, path in some.items()
            ]
            answer = transport.call(
                Uploaded, "POST", "/api/files", files=parts, params=params, repeatable=True
            )
        rejected += [f"{each.name}: {each.reason}" for each in answer.rejected]
        stored |= zip(some, answer.files, strict=False)
    if rejected:
        raise DatamillError("\n".join(["These files were refused:", *rejected]))
    return [stored[name] for name in files]


def _is_same(path: Path, file: File) -> bool:
    with path.open("rb") as local:
        return (
            path.stat().st_size == file.size
            and hashlib.file_digest(local, "sha256").hexdigest() == file.sha256
        )


def _requests(files: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
    some: dict[str, Path] = {}
    size = 0
    for name, path in files.items():
        more = path.stat().st_size
        if some and (len(some) == REQUEST_FILES or size + more > REQUEST_BYTES):
            yield some
            some, size = {}, 0
        some[name], size = path, size + more
    if some:
        yield some
