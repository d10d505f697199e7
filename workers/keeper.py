"""Keeps a worker's leases alive, and stops a step that should not go on."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from store import leases
from store.database import WorkerDatabase
from store.leases import Claimed, Key

Cause = Literal["cancelled", "lost", "max_seconds"]


class Interrupted(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass
class Lease:
    deadline: float = math.inf
    confirmed_at: float = field(default_factory=time.monotonic)
    stopped: Cause | None = None
    on_stop: Callable[[], object] | None = None

    def stop(self, cause: Cause) -> None:
        self.stopped = self.stopped or cause
        if interrupt := self.on_stop:
            interrupt()

    def check(self) -> None:
        if self.stopped:
            raise Interrupted(self.stopped)


class Keeper:
    def __init__(self, database: WorkerDatabase, lease_seconds: float) -> None:
        self._database, self._seconds = database, lease_seconds
        self._held: dict[Key, Lease] = {}
        self._asking = threading.Lock()

    @contextmanager
    def holding(self, run: Claimed) -> Iterator[Lease]:
        lease = self._held[run.id, run.dispatch] = Lease()
        try:
            yield lease
        finally:
            del self._held[run.id, run.dispatch]

    def confirm(self, lease: Lease) -> None:
        """Raise if the step should stop. After a freeze, ask Postgres before doing anything that costs."""
        if self._is_doubtful(lease):
            with self._asking:  # One question answers for every step that wakes with the same doubt.
                if self._is_doubtful(lease):
                    self.tick()
        lease.check()

    def _is_doubtful(self, lease: Lease) -> bool:
        return time.monotonic() - lease.confirmed_at > self._seconds / 2

    def tick(self) -> None:
        if not (held := dict(self._held)):
            return
        asked_at = time.monotonic()
        flags = self._database.call(leases.renew, list(held), self._seconds)
        for key, lease in held.items():
            lease.confirmed_at = asked_at
            if key not in flags:
                lease.stop("lost")
            elif flags[key] == "cancel":
                lease.stop("cancelled")
            elif time.monotonic() > lease.deadline:
                lease.stop("max_seconds")
