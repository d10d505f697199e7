"""Calls into the C library for what `os` does not wrap."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call `function`, raising OSError where it returns -1."""
    # Variadic functions read whole registers, so plain C ints would leave garbage in the top half.
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    outcome: int = getattr(_libc, function)(*words)
    if outcome == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return outcome
