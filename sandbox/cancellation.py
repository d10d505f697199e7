"""Asks the caller whether to stop, often but not for each of ten thousand inputs."""

import time
from collections.abc import Callable

from sandbox.errors import Cancelled

INTERVAL_SECONDS = 0.025


class Cancellation:
    def __init__(self, cancelled: Callable[[], bool]) -> None:
        self._cancelled = cancelled
        self._due = 0.0

    def check(self) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + INTERVAL_SECONDS
            if self._cancelled():
                raise Cancelled
