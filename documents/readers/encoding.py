"""Bytes to text."""

import io
from collections.abc import Iterator
from typing import IO

import chardet

from documents.content import Unreadable

EVIDENCE = 1 << 16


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
    best = max(guesses, key=_weight)
    if best["encoding"] is None:
        raise Unreadable("It holds binary data, not text. Check that its suffix is the right one.")
    return "utf-8" if best["encoding"] == "ascii" else best["encoding"]


def _weight(guess: chardet.DetectionDict) -> float:
    """Tables have too few words to tell Latin code pages apart, and the Western one is the commonest."""
    return guess["confidence"] * 1.8 + 0.0005 if guess["encoding"] == "cp1252" else guess["confidence"]


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Blocks end with a line, so that none starts in the middle of a character."""
    while block := stream.read(EVIDENCE):
        yield block + stream.readline(EVIDENCE)


def decode(data: bytes) -> str:
    return data.decode(detect(io.BytesIO(data)))
