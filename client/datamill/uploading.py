"""Sends files many to a request, leaving out those that the server has."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from datamill.errors import DatamillError
from datamill.models.files import File, Uploaded
from datamill.transport import Transport

# The server starts to read a request's files when it ends, so the first are small. Later ones grow, since
# a request syncs each of the store's folders once, however many files it brings.
FIRST_FILES, MOST_FILES = 96, 1000
REQUEST_BYTES = 64 << 20  # A request that fails is sent again whole.
CHUNK_BYTES = 256 << 10
ESCAPES = {ord("\\"): "\\\\"} | {code: f"%{code:02X}" for code in [*range(32), ord('"')]}

Report = Callable[[int], object]


class _Part(NamedTuple):
    name: str
    path: Path
    size: int


class _Form:
    """A multipart body that holds one file open at a time, and can be sent again."""

    def __init__(self, parts: list[_Part], report: Report) -> None:
        boundary = secrets.token_hex(16)
        head = f'\r\n--{boundary}\r\nContent-Disposition: form-data; name="files"; filename="%s"\r\n\r\n'
        self._parts = [((head % part.name.translate(ESCAPES)).encode(), part) for part in parts]
        self._end, self._report = f"\r\n--{boundary}--\r\n".encode(), report
        self.headers = {
            "Content-Type": f"multipart/form-data; boundary={boundary}",
            "Content-Length": str(sum(len(head) + part.size for head, part in self._parts) + len(self._end)),
        }

    def __iter__(self) -> Iterator[bytes]:
        pending = bytearray()
        for head, part in self._parts:
            pending += head
            for chunk in _chunks(part):
                pending += chunk
                self._report(len(chunk))
                if len(pending) >= CHUNK_BYTES:
                    yield bytes(pending)
                    pending.clear()
        yield bytes(pending) + self._end


def _chunks(part: _Part) -> Iterator[bytes]:
    left = part.size
    with part.path.open("rb", buffering=0) as file:
        while (chunk := file.read(min(left + 1, CHUNK_BYTES))) and len(chunk) <= left:
            left -= len(chunk)
            yield chunk
    if left or chunk:
        raise DatamillError(f"{part.path} changed while it was being sent. Send it again once it is whole.")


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
    wanted = (_Part(name, path, path.stat().st_size) for name, path in files.items() if name not in stored)
    for parts in _requests(wanted):
        form = _Form(parts, report)
        answer = transport.call(
            Uploaded, "POST", "/api/files", content=form, headers=form.headers, params=params, repeatable=True
        )
        rejected += [f"{each.name}: {each.reason}" for each in answer.rejected]
        stored |= zip((part.name for part in parts), answer.files, strict=False)
    if rejected:
        raise DatamillError("\n".join(["These files were refused:", *rejected]))
    return [stored[name] for name in files]


def _is_same(path: Path, file: File) -> bool:
    with path.open("rb") as local:
        return (
            path.stat().st_size == file.size
            and hashlib.file_digest(local, "sha256").hexdigest() == file.sha256
        )


def _requests(parts: Iterable[_Part]) -> Iterator[list[_Part]]:
    some: list[_Part] = []
    size, most = 0, FIRST_FILES
    for part in parts:
        if some and (len(some) == most or size + part.size > REQUEST_BYTES):
            yield some
            some, size, most = [], 0, min(most * 3 // 2, MOST_FILES)
        some.append(part)
        size += part.size
    if some:
        yield some
