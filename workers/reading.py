"""Has files read in the sandbox, once for each content, so that a bad file fails alone."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from uuid import UUID

from documents.bundle import BadBundle, Bundle
from documents.models import VERSION, Description
from sandbox import Cancelled
from sandbox.models import Limits
from store import readings
from store.files import Content
from store.readings import Key, Reading, Shelf
from workers.services import Services

HAS_OCR = find_spec("rapidocr") is not None
MB = 1 << 20
GROUP_FILES = 32
GROUP_BYTES = 8 * MB
AMPLE_FILES, AMPLE_BYTES = 3, MB // 8  # Enough to outweigh a start, so the rest is left for other cores.
WAIT_SECONDS = 0.02
RENEW_SECONDS = 2

# A bundle gets its name only once it is whole, so after a crash the first one missing is the culprit.
SCRIPT = """
import gc, os
gc.set_threshold(50_000)
from documents.reading import read_to
for number, name in enumerate({names!r}):
    read_to(name, "draft")
    os.rename("draft", f"bundle-{{number}}")
"""


class Reader:
    """One workspace's files. Raises `Cancelled` soon after `cancelled` turns true."""

    def __init__(self, services: Services, workspace_id: UUID, cancelled: Callable[[], bool]) -> None:
        self.services, self.workspace_id, self._cancelled = services, workspace_id, cancelled
        self._shelf = Shelf(workspace_id, VERSION)
        self._call = services.database.call

    def read(self, contents: Sequence[Content]) -> dict[Content, Reading]:
        """Shares the work with any other worker that is reading the same files."""
        unread = {Key.of(content): content.size for content in contents}
        found: dict[Key, Reading] = {}
        while unread:
            found |= self._call(self._shelf.find, unread)
            unread = {key: size for key, size in unread.items() if key not in found}
            if unread and not self._read_unclaimed(unread):
                time.sleep(WAIT_SECONDS)
            if self._cancelled():
                raise Cancelled
        return {content: found[Key.of(content)] for content in contents}

    def read_ahead(self, contents: Sequence[Content]) -> None:
        """Read what nobody else has read or is reading."""
        self._read_unclaimed({Key.of(content): content.size for content in contents})

    def _read_unclaimed(self, sizes: dict[Key, int]) -> int:
        return sum(self._read_group(group) for group in _groups(sizes))

    def _read_group(self, sizes: dict[Key, int]) -> int:
        claimed = self._call(self._shelf.claim, sizes)
        left = {key: size for key, size in sizes.items() if key in claimed}
        try:
            while left:
                done = self._try(left, claimed) or self._try(dict([next(iter(left.items()))]), claimed)
                self._call(self._shelf.put, done, HAS_OCR)
                left = {key: size for key, size in left.items() if key not in done}
        except BaseException:
            self._call(self._shelf.renew, left, timedelta(0))
            raise
        return len(claimed)

    def _try(self, sizes: dict[Key, int], claimed: set[Key]) -> dict[Key, Reading]:
        """The readings that were finished. A file that is tried alone always gets one."""
        stored = self.services.blobs.paths(self.workspace_id, (key.sha256 for key in sizes))
        inputs = {f"{number}{key.suffix}": stored[key.sha256] for number, key in enumerate(sizes)}
        script, limits = SCRIPT.format(names=list(inputs)), self._limits(list(sizes.values()))
        with self.services.sandbox.run(script, inputs, limits, self._renewing(claimed)) as execution:
            paths = {key: execution.artifacts.get(f"bundle-{number}") for number, key in enumerate(sizes)}
            done = self._keep({key: path for key, path in paths.items() if path}, sizes)
        if done or len(sizes) > 1:
            return done
        cause = execution.error.message if execution.error else "It gave no result."
        return {key: _crashed(size, cause) for key, size in sizes.items()}

    def _limits(self, sizes: list[int]) -> Limits:
        settings, megabytes = self.services.settings, sum(sizes) // MB
        seconds = 60 * (1 + megabytes) if len(sizes) == 1 else 30  # OCR takes up to a minute a megabyte.
        return Limits(
            seconds=min(seconds, settings.reader_seconds),
            memory_mb=max(Limits().memory_mb, settings.script_memory_mb, 6 * megabytes),
            disk_mb=2 * settings.max_file_mb + 4 * megabytes,
        )

    def _renewing(self, claimed: set[Key]) -> Callable[[], bool]:
        renewed = 0.0

        def cancelled() -> bool:
            nonlocal renewed
            if time.monotonic() - renewed > RENEW_SECONDS:
                self._call(self._shelf.renew, claimed)
                renewed = time.monotonic()
            return self._cancelled()

        return cancelled

    def _keep(self, paths: dict[Key, Path], sizes: dict[Key, int]) -> dict[Key, Reading]:
        kept = self.services.keep(self.workspace_id, (path.open("rb") for path in paths.values()))
        done = {}
        for (key, path), blob in zip(paths.items(), kept, strict=True):
            try:
                with Bundle(path) as bundle:
                    self._keep_members(key, bundle)
                    done[key] = Reading(bundle.description.model_dump(), blob.sha256)
            except BadBundle as bad:
                done[key] = _crashed(sizes[key], str(bad))
        return done

    def _keep_members(self, key: Key, bundle: Bundle) -> None:
        if names := bundle.description.members:
            kept = self.services.keep(self.workspace_id, map(bundle.open_member, names))
            members = [Content(name, *blob) for name, blob in zip(names, kept, strict=True)]
            self._call(readings.put_members, self.workspace_id, key.sha256, members)


def _groups(sizes: dict[Key, int]) -> Iterator[dict[Key, int]]:
    """Small files share a sandbox process, which costs more to start than they do to read."""
    group: dict[Key, int] = {}
    for key, size in sizes.items():
        ample = len(group) >= AMPLE_FILES and sum(group.values()) >= AMPLE_BYTES
        if group and (ample or len(group) == GROUP_FILES or sum(group.values()) + size > GROUP_BYTES):
            yield group
            group = {}
        group[key] = size
    yield group


def _crashed(size: int, cause: str) -> Reading:
    error = f"The reader stopped on this file. {cause} Check that it opens, then save it again or split it."
    return Reading(Description(format="unreadable", size=size, error=error).model_dump(), None)
