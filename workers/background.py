"""Jobs that a process repeats beside its main work."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack

from redis import RedisError

from store.database import OperationalError

log = logging.getLogger(__name__)


def every(seconds: float, work: Callable[[], object]) -> ExitStack:
    """Start now, and repeat after each pause: for ever, or to the end of a `with` on the result."""
    ended, running = threading.Event(), ExitStack()

    def repeat() -> None:
        while not ended.is_set():
            try:
                work()
            except (RedisError, OperationalError) as error:
                log.debug("A background job is waiting for a server: %s", error)
            except Exception:
                log.exception("A background job failed, and will run again")
            ended.wait(seconds)

    threading.Thread(target=repeat, daemon=True).start()
    running.callback(ended.set)
    return running
