"""Names for the files inside another: safe, distinct, and as near to the original as that allows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import IO

from documents.content import Member
from documents.excerpts import first

PART_BYTES = 200  # File systems allow 255, and a repeated name grows.
NAME_BYTES = 900
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

Opener = Callable[[], IO[bytes]]


def named(files: Sequence[tuple[str, Opener]]) -> tuple[list[Member], list[str]]:
    """The members, and a warning if any had to be renamed."""
    paths = [_safe(name) for name, _ in files]
    taken = {str(folder).casefold() for path in paths for folder in path.parents}
    wanted = {str(path).casefold() for path in paths}
    copies: Counter[str] = Counter()
    members, changes = [], []
    for path, (original, opener) in zip(paths, files, strict=True):
        name = str(path)
        key = name.casefold()
        while name.casefold() in taken or (copies[key] and name.casefold() in wanted):
            copies[key] += 1
            name = str(path.with_name(f"{path.stem} ({copies[key] + 1}){path.suffix}"))
        taken.add(name.casefold())
        members.append(Member(name, opener))
        if name != unicodedata.normalize("NFC", original.replace("\\", "/").removeprefix("./")):
            changes.append(f"{original!r} to {name!r}")
    return members, [
        f"Renamed, as unsafe or repeated: {'; '.join(first(changes, 4, 100))}."
    ] if changes else []


def _safe(name: str) -> PurePosixPath:
    name = re.sub(r"^[A-Za-z]:(?=[\\/])", "", unicodedata.normalize("NFC", UNSAFE.sub("_", name)))
    parts = [_short(part.strip()) for part in re.split(r"[\\/]", name) if part.strip(". ")] or ["unnamed"]
    while len("/".join(parts).encode()) > NAME_BYTES:
        del parts[: max(1, len(parts) // 4)]
    return PurePosixPath(*parts)


def _short(part: str) -> str:
    if len(part.encode()) <= PART_BYTES:
        return part
    suffix = PurePosixPath(part).suffix[:10]
    return part.encode()[: PART_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
