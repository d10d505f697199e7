"""Blobs in an S3-compatible store. Each process reads them through a bounded cache on its own disk."""

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import UUID

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from gevent.monkey import is_module_patched

from store.blobs import GRACE, Blobs, Draft
from store.errors import StorageDown

AT_ONCE = 16
IN_USE_SECONDS = 600  # A step may hold a path for this long before it opens the file.
CONFIG = Config(
    connect_timeout=5,
    retries={"mode": "standard"},
    max_pool_connections=4 * AT_ONCE,
    request_checksum_calculation="when_required",  # Not every store knows the newer checksums.
)


class BucketBlobs(Blobs):
    def __init__(self, home: Path, url: str, cache_bytes: int) -> None:
        super().__init__(home, "blob-cache")  # Never `blobs`, where the only copy of a file may lie.
        self._bucket, _, prefix = url.removeprefix("s3://").partition("/")
        self._prefix, self._cache_bytes = f"{prefix.strip('/')}/".lstrip("/"), cache_bytes
        self._clients: dict[int, Any] = {}

    def path(self, workspace_id: UUID, sha256: str) -> Path:
        path = super().path(workspace_id, sha256)
        try:
            os.utime(path)
        except FileNotFoundError:
            self._fetch(workspace_id, sha256, path)
        return path

    def paths(self, workspace_id: UUID, hashes: Iterable[str]) -> dict[str, Path]:
        unique = list(dict.fromkeys(hashes))
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return dict(
                zip(unique, pool.map(lambda each: self.path(workspace_id, each), unique), strict=True)
            )

    def cache(self, workspace_id: UUID) -> Path:
        """A new one each day, since this machine may never hear that a file was deleted."""
        return super().cache(workspace_id) / f"{datetime.now(UTC):%F}"

    def place(self, workspace_id: UUID, drafts: Sequence[Draft]) -> None:
        """A copy in the cache does not show that the store still has it, so each is sent."""

        def send(draft: Draft) -> None:
            key, path = (
                self._key(workspace_id, draft.blob.sha256),
                Blobs.path(self, workspace_id, draft.blob.sha256),
            )
            with self._store() as store:
                store.upload_file(str(draft.path), self._bucket, key)
            _move(draft.path, path)

        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(send, drafts))

    def remove(self, blobs: Sequence[tuple[UUID, str]]) -> None:
        self._delete([self._key(*each) for each in blobs])
        super().remove(blobs)

    def remove_workspace(self, workspace_id: UUID) -> None:
        with self._store() as store:
            pages = store.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=self._key(workspace_id, "")):
                self._delete([each["Key"] for each in page.get("Contents", [])])
        super().remove_workspace(workspace_id)

    def trim(self) -> None:
        """The least recently used go first. What has been idle for a day goes whatever the room."""
        super().trim()
        cached = []
        for path in self._root.glob("*/**/*"):
            with suppress(FileNotFoundError):
                if path.parent != self._drafts and path.is_file():
                    cached.append(((status := path.stat()).st_mtime, status.st_size, path))
        excess = sum(size for _, size, _ in cached) - self._cache_bytes
        for used, size, path in sorted(cached):
            if time.time() - used > (IN_USE_SECONDS if excess > 0 else GRACE.total_seconds()):
                path.unlink(missing_ok=True)
                excess -= size

    def _fetch(self, workspace_id: UUID, sha256: str, path: Path) -> None:
        with self._store() as store:
            stored = store.get_object(Bucket=self._bucket, Key=self._key(workspace_id, sha256))
            with closing(stored["Body"]) as body, self.drafted(body) as draft:
                if draft.blob.sha256 != sha256:
                    raise StorageDown(f"The stored object {sha256} is damaged. Restore it from a backup.")
                with draft.path.open("rb") as written:
                    os.fsync(written)  # Or a power cut could leave half a file under a whole one's name.
                _move(draft.path, path)

    def _delete(self, keys: Sequence[str]) -> None:
        def delete(key: str) -> None:
            with self._store() as store:
                store.delete_object(Bucket=self._bucket, Key=key)

        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(delete, keys))

    def _key(self, workspace_id: UUID, sha256: str) -> str:
        return f"{self._prefix}{workspace_id}/{sha256}"

    @contextmanager
    def _store(self) -> Iterator[Any]:
        # Under gevent, a connection belongs to the thread that opened it.
        thread = threading.get_native_id() if is_module_patched("socket") else 0
        try:
            if thread not in self._clients:
                self._clients[thread] = boto3.Session().client("s3", config=CONFIG)
            yield self._clients[thread]
        except (BotoCoreError, ClientError, boto3.exceptions.Boto3Error) as error:
            cause = (
                error.response["Error"].get("Code")
                if isinstance(error, ClientError)
                else type(error).__name__
            )
            raise StorageDown(
                f"The blob store did not serve a request ({cause}). Run `datamill doctor`."
            ) from error


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
