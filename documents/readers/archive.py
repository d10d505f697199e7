"""ZIP. Its entries become members."""

import re
import stat
import struct
import zipfile
from functools import partial
from pathlib import Path

from documents import limits
from documents.content import Content, Unreadable
from documents.excerpts import counted, first
from documents.readers import members

UNPACKED_BYTES = 4 * limits.GIB
EXPANSION = 500  # Text shrinks about 10 times, and very regular text 100 times; deflate ends at 1,032.
SMALL_BYTES = 64 * limits.MIB  # Up to here, any expansion is harmless.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
ENCRYPTED, UTF8_NAME = 0x1, 0x800
UNICODE_NAME = 0x7075  # An extra field: a version, a checksum and the name.
CLUTTER = re.compile(
    r"(?i)(^|/)(__MACOSX/|\._[^/]*$|(\.DS_Store|Thumbs\.db|desktop\.ini)$|~\$[^/]*\.(doc|xls|ppt)\w?$)"
)

Entries = list[tuple[str, zipfile.ZipInfo]]


def read(path: Path) -> Content:
    archive = zipfile.ZipFile(path)  # It stays open for as long as its members are kept.
    files: Entries = []
    clutter: Entries = []
    links: Entries = []
    for entry in archive.infolist():
        name = _name(entry)[0].replace("\\", "/")
        if name.endswith("/"):
            continue
        is_link = stat.S_ISLNK(entry.external_attr >> 16)
        (clutter if CLUTTER.search(name) else links if is_link else files).append((name, entry))
    _check([entry for _, entry in files], path.stat().st_size)
    found, warnings = members.named([(name, partial(archive.open, entry)) for name, entry in files])
    for noun, skipped in (("system file", clutter), ("link", links)):
        if skipped:
            names = ", ".join(first([name for name, _ in skipped], 4, 80))
            warnings.append(f"Left out {counted(len(skipped), noun)}: {names}.")
    if any(_name(entry)[1] for _, entry in files):
        warnings.append("It does not say how its names are encoded: they were read as Western European.")
    return Content("zip", members=found, warnings=warnings)


def _check(entries: list[zipfile.ZipInfo], packed: int) -> None:
    """The declared sizes can be relied on: zipfile never gives more of an entry than it declares."""
    unpacked = sum(entry.file_size for entry in entries)
    if not entries:
        raise Unreadable("The archive holds no files. Pack it again.")
    limits.check_count(len(entries), limits.MEMBERS, "files")
    if any(entry.flag_bits & ENCRYPTED for entry in entries):
        raise Unreadable("The archive is encrypted. Unpack it, or pack it again without a password.")
    limits.check_size(unpacked, UNPACKED_BYTES, "an unpacked archive")
    if unpacked > max(SMALL_BYTES, EXPANSION * packed):
        raise Unreadable(
            f"It expands past the limit of {EXPANSION} times its size. Upload its files unpacked."
        )
    if any(entry.compress_type not in METHODS for entry in entries):
        raise Unreadable(
            "It uses a compression that cannot be read. Pack it again with Deflate, or unpack it."
        )


def _name(entry: zipfile.ZipInfo) -> tuple[str, bool]:
    """The name, and whether its encoding had to be assumed."""
    if entry.flag_bits & UTF8_NAME or entry.orig_filename.isascii():
        return entry.filename, False
    extra = entry.extra
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        if kind == UNICODE_NAME and length > 5:
            return extra[9 : 4 + length].decode(errors="replace"), False
        extra = extra[4 + length :]
    written = entry.orig_filename.encode("cp437")  # Undoes zipfile's assumption.
    try:
        return written.decode(), False  # macOS writes UTF-8 without saying so.
    except UnicodeDecodeError:
        return written.decode("cp850"), True  # Windows writes its DOS code page; this is Western Europe's.
