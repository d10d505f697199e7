"""Celery pools that take a message only when a slot is free.

Celery's own prefetch limit is polled about once a second, which leaves slots idle. A prefetched message
would also jump the broker's priorities, and look lost to the sweeper. These make the consumer wait instead.
"""

import threading
from typing import Any

from celery.concurrency import gevent, thread


class ThinkPool(gevent.TaskPool):  # type: ignore[misc]
    def on_apply(self, *arguments: Any, **keywords: Any) -> Any:
        greenlet = super().on_apply(*arguments, **keywords)
        self._pool.wait_available()
        return greenlet


class ComputePool(thread.TaskPool):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._spare = threading.Semaphore(self.limit - 1)

    def on_apply(self, *arguments: Any, **keywords: Any) -> Any:
        applied = super().on_apply(*arguments, **keywords)
        applied.f.add_done_callback(lambda _: self._spare.release())
        self._spare.acquire()
        return applied
