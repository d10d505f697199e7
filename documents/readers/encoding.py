"""Bytes to text."""

import io
from collections.abc import Iterator
from typing import IO

import chardet

from documents.content import Unreadable

EVIDENCE = 1 << 16
WESTERN = "cp1252"


def detect(stream: IO[bytes]) -> str:
    """The encoding of a file, judged where it first leaves ASCII, which may be far from its start."""
    evidence = next((block for block in _blocks(stream) if not block.isascii() or b"\0" in block), None)
    if evidence is None:
        return "utf-8"
    guesses = chardet.detect_all(
        evidence,
        ignore_threshold=True,
        prefer_superset=True,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    # Tables have too few words to tell the Latin code pages apart, and the Western one is by far the commonest.
    best = max(
        guesses,
        key=lambda guess: (
            guess["confidence"] * 2 + 0.003 if guess["encoding"] == WESTERN else guess["confidence"]
        ),
    )
    if best["encoding"] is None:
        raise Unreadable("It holds binary data, not text. Check that its suffix is the right one.")
    return "utf-8" if best["encoding"] == "ascii" else best["encoding"]


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Blocks end with a line, so that none starts in the middle of a character."""
    while block := stream.read(EVIDENCE):
        yield block + stream.readline(EVIDENCE)


def decode(data: bytes) -> str:
    return data.decode(detect(io.BytesIO(data)))
