"""A circuit breaker that all workers share, for any named service."""

import math
from collections import defaultdict
from time import monotonic

from llm.shared import SharedState

MEMORY_MS = 300_000


class Breaker:
    """After `threshold` failures in a row, one call is let through per cool-down until one succeeds.

    Good news holds for `trust_seconds`, so that a busy worker does not go to Redis twice for every call.
    """

    def __init__(
        self, shared: SharedState, threshold: int = 5, cooldown_seconds: float = 10, trust_seconds: float = 0
    ) -> None:
        self._shared = shared
        self._threshold = threshold
        self._cooldown_ms = math.ceil(cooldown_seconds * 1000)
        self._trust_seconds = trust_seconds
        self._good_news: dict[str, dict[str, float]] = defaultdict(dict)

    def admit(self, service: str) -> float:
        """0 if a call may go ahead, or else the seconds until it is worth asking again."""
        if self._is_recent(service, "admitted"):
            return 0
        keys = _keys(service, "failures", "cooling", "held")
        if wait := self._shared.run("breaker_admit", keys, self._threshold, self._cooldown_ms):
            self._good_news.pop(service, None)
        return wait / 1000

    def succeeded(self, service: str) -> None:
        self._good_news[service].setdefault("admitted", -math.inf)
        self._good_news[service].setdefault("succeeded", -math.inf)
        if not self._is_recent(service, "succeeded"):
            self._shared.delete(*_keys(service, "failures"))

    def failed(self, service: str) -> None:
        self._good_news.pop(service, None)
        keys = _keys(service, "failures", "cooling")
        self._shared.run("breaker_fail", keys, self._cooldown_ms, self._cooldown_ms + MEMORY_MS)

    def hold(self, service: str, seconds: float) -> None:
        """Admit nothing for as long as the service asked, whatever calls in flight report."""
        self._good_news.pop(service, None)
        self._shared.run("breaker_hold", _keys(service, "held"), max(1, math.ceil(seconds * 1000)))

    def _is_recent(self, service: str, news: str) -> bool:
        """If not, this caller goes to Redis for all. There is no good news until a call has succeeded."""
        heard = self._good_news[service]
        if news in heard and monotonic() - heard[news] < self._trust_seconds:
            return True
        if news in heard:
            heard[news] = monotonic()
        return False


def _keys(service: str, *parts: str) -> list[str]:
    return [f"datamill:breaker:{service}:{part}" for part in parts]
