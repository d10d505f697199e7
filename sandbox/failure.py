"""Describes the exception that ended a script, in the script's own terms."""

import errno
import traceback
from typing import Any

from sandbox.protocol import SCRIPT_NAME

MESSAGE_CHARACTERS = 4000
FRAMES = 20
CAUSES = 3
# How DuckDB, pandas' CSV parser, C++ and the dynamic loader say that an allocation failed.
OUT_OF_MEMORY = ("Out of Memory Error", "C error: out of memory", "std::bad_alloc", "failed to map segment")


def describe(error: BaseException) -> dict[str, Any]:
    summary = traceback.TracebackException.from_exception(error)
    message = _shorten(str(summary))
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        message = f"The script exited with status {error.code}."
    return {
        "error": {"type": type(error).__name__, "message": message, "traceback": _format(summary, CAUSES)},
        "out_of_memory": isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or any(sign in message for sign in OUT_OF_MEMORY),
    }


def _format(summary: traceback.TracebackException, causes: int) -> str:
    """The script's frames and the last library frame, after any cause that passed through the script."""
    frames = [frame for frame in summary.stack if frame.filename == SCRIPT_NAME][-FRAMES:]
    if frames and summary.stack[-1].filename != SCRIPT_NAME:
        frames.append(summary.stack[-1])
    text = _shorten("".join(summary.format_exception_only()))
    if frames:
        lines = map(_shorten, traceback.StackSummary.from_list(frames).format())
        text = f"Traceback (most recent call last):\n{''.join(lines)}{text}"
    cause = summary.__cause__ or (None if summary.__suppress_context__ else summary.__context__)
    if causes and cause and any(frame.filename == SCRIPT_NAME for frame in cause.stack):
        return f"{_format(cause, causes - 1)}\nThat led to:\n\n{text}"
    return text


def _shorten(text: str) -> str:
    return text if len(text) <= MESSAGE_CHARACTERS else f"{text[:MESSAGE_CHARACTERS]} [cut]\n"
