"""A circuit breaker that all workers share, for any named service."""

import math

from llm.shared import SharedState

MEMORY_MS = 300_000


class Breaker:
    """After `threshold` failures in a row, one call is let through per cool-down until one succeeds."""

    def __init__(self, shared: SharedState, threshold: int = 5, cooldown_seconds: float = 10) -> None:
        self._shared = shared
        self._threshold = threshold
        self._cooldown_ms = math.ceil(cooldown_seconds * 1000)

    def admit(self, service: str) -> float:
        """0 if a call may go ahead, or else the seconds until it is worth asking again."""
        keys = _keys(service, "failures", "cooling", "held")
        return self._shared.run("breaker_admit", keys, self._threshold, self._cooldown_ms) / 1000

    def succeeded(self, service: str) -> None:
        self._shared.delete(*_keys(service, "failures"))

    def failed(self, service: str) -> None:
        keys = _keys(service, "failures", "cooling")
        self._shared.run("breaker_fail", keys, self._cooldown_ms, self._cooldown_ms + MEMORY_MS)

    def hold(self, service: str, seconds: float) -> None:
        """Admit nothing for as long as the service asked, whatever calls in flight report."""
        self._shared.run("breaker_hold", _keys(service, "held"), max(1, math.ceil(seconds * 1000)))


def _keys(service: str, *parts: str) -> list[str]:
    return [f"datamill:breaker:{service}:{part}" for part in parts]
