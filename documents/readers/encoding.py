"""Bytes to text. chardet alone names the encoding."""

import io
from collections.abc import Iterator
from typing import IO

import chardet
from chardet import EncodingEra

from documents.content import Unreadable

EVIDENCE = 1 << 16
# With the DOS or ISO code pages among them, chardet misjudges ordinary Windows files.
USUAL = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC
RARE = ("mac-cyrillic", "mac-greek", "mac-iceland", "mac-latin2", "mac-turkish")
# HTML and XML declare their encoding, which chardet heeds only if it is a candidate.
MARKUP = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO


def detect(stream: IO[bytes], candidates: EncodingEra = USUAL) -> str:
    """chardet judges by a start, so it gets the first block that leaves ASCII, however late that comes."""
    evidence = next((block for block in _blocks(stream) if not block.isascii() or b"\0" in block), b"")
    encoding = chardet.detect(
        evidence, encoding_era=candidates, exclude_encodings=RARE, prefer_superset=True, compat_names=False
    )["encoding"]
    if encoding is None:
        raise Unreadable("It holds binary data, not text. Check that its suffix is the right one.")
    return encoding


def decode(data: bytes, candidates: EncodingEra = USUAL) -> str:
    return data.decode(detect(io.BytesIO(data), candidates))


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Blocks end with a line, so that none starts in the middle of a character."""
    while block := stream.read(EVIDENCE):
        yield block + stream.readline(EVIDENCE)
