"""Bytes, kept once per workspace under their SHA-256."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from config.settings import Settings
from store.database import query

GRACE = timedelta(hours=24)
COLLECT_AT_ONCE = 200
TRIM_SECONDS = 60


class Blob(NamedTuple):
    sha256: str
    size: int


class Draft:
    """Bytes on their way in, hashed as they are written."""

    def __init__(self, folder: Path) -> None:
        descriptor, name = tempfile.mkstemp(dir=folder)
        self.path = Path(name)
        self.size = 0
        self._file = os.fdopen(descriptor, "wb")
        self._hash = hashlib.sha256()

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._hash.update(data)
        self.size += len(data)

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        with suppress(OSError):  # A full disk fails the flush of bytes that nobody wants now.
            self.close()

    @property
    def blob(self) -> Blob:
        return Blob(self._hash.hexdigest(), self.size)


def register(connection: Connection, workspace_id: UUID, contents: Sequence[Blob]) -> None:
    """Call before `Blobs.place`. It waits for a collection of the same bytes, then holds off the next."""
    if contents:
        hashes, sizes = map(list, zip(*sorted(set(contents)), strict=True))
        query(connection, "register_blobs", workspace_id=workspace_id, hashes=hashes, sizes=sizes)


class Blobs:
    def __init__(self, home: Path, name: str = "blobs") -> None:
        self._root = home / name
        self._drafts = self._root / "drafts"
        for folder in (home, self._root, self._drafts):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def path(self, workspace_id: UUID, sha256: str) -> Path:
        return self._root / f"{workspace_id}/{sha256[:2]}/{sha256}"

    def paths(self, workspace_id: UUID, hashes: Iterable[str]) -> dict[str, Path]:
        return {sha256: self.path(workspace_id, sha256) for sha256 in hashes}

    def cache(self, workspace_id: UUID) -> Path:
        """A folder for what is derived from a workspace's files and can be made again."""
        return self._root / str(workspace_id) / "cache"

    def draft(self) -> Draft:
        return Draft(self._drafts)

    @contextmanager
    def drafted(self, source: IO[bytes]) -> Iterator[Draft]:
        draft = self.draft()
        try:
            shutil.copyfileobj(source, draft, 1 << 20)
            draft.close()
            yield draft
        finally:
            draft.discard()

    def place(self, workspace_id: UUID, drafts: Sequence[Draft]) -> None:
        """Move closed drafts to their places, and return once a power cut could not lose them."""
        places = {self.path(workspace_id, draft.blob.sha256): draft for draft in drafts}
        new = {path: draft for path, draft in places.items() if not path.exists()}
        # Also those of blobs that are there: whoever put one there may not have synced its folder yet.
        folders = {path.parent for path in places}
        for folder in folders:
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
        for draft in list(new.values())[1:]:
            _start_writing(draft.path)
        for path, draft in new.items():
            _sync(draft.path)
            draft.path.replace(path)
        for folder in {*folders, *(folder.parent for folder in folders), self._root}:
            _sync(folder)

    def collect(self, transaction: Connection, grace: timedelta = GRACE) -> bool:
        """Delete some blobs that nothing uses. True when there may be more.

        The bytes go while their rows are locked against `register`.
        """
        rows = query(transaction, "collect_blobs", grace=grace, limit=COLLECT_AT_ONCE)
        self.remove([(row["workspace_id"], row["sha256"]) for row in rows if row["unused"]])
        return len(rows) == COLLECT_AT_ONCE

    def remove(self, blobs: Sequence[tuple[UUID, str]]) -> None:
        """What was derived from them goes too, with the rest of their workspace's cache."""
        for workspace_id, sha256 in blobs:
            Blobs.path(self, workspace_id, sha256).unlink(missing_ok=True)
        for workspace_id in {workspace_id for workspace_id, _ in blobs}:
            shutil.rmtree(Blobs.cache(self, workspace_id), ignore_errors=True)

    def trim(self) -> None:
        """Delete what this disk need not hold."""
        for draft in self._drafts.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > GRACE.total_seconds():
                    draft.unlink()

    def remove_workspace(self, workspace_id: UUID) -> None:
        shutil.rmtree(self._root / str(workspace_id), ignore_errors=True)


def open_blobs(settings: Settings) -> Blobs:
    if not settings.blob_url:
        return Blobs(settings.home)
    from store.buckets import BucketBlobs  # boto3 takes a while to import.

    return BucketBlobs(settings.home, settings.blob_url, settings.blob_cache_mb << 20)


def _start_writing(path: Path) -> None:
    """Without waiting, so that the disk takes many small files together and not a sync at a time."""
    with _opened(path) as descriptor:
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def _sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
