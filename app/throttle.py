"""Limits on attempts to sign in or up, shared by all web processes."""

from dataclasses import dataclass

from redis import Redis

from store.credentials import digest
from store.errors import Overloaded
from workers.broker import KEY_PREFIX

WINDOW_SECONDS = 900


@dataclass(frozen=True)
class Throttle:
    name: str
    attempts: int

    def count(self, redis: Redis, subject: str) -> None:
        """Counts before the check, so that attempts made side by side cannot slip past the limit."""
        made, seconds = self._add(redis, subject, 1)
        if made > self.attempts:
            raise Overloaded(
                f"Too many attempts. Try again in {seconds // 60 + 1} minute(s).", max(1, seconds)
            )

    def forgive(self, redis: Redis, subject: str) -> None:
        """Take back an attempt that succeeded."""
        self._add(redis, subject, -1)

    def _add(self, redis: Redis, subject: str, amount: int) -> tuple[int, int]:
        key = f"{KEY_PREFIX}attempts:{self.name}:{digest(subject)}"
        with redis.pipeline() as together:
            together.set(key, 0, ex=WINDOW_SECONDS, nx=True)
            together.incrby(key, amount)
            together.ttl(key)
            _, made, seconds = together.execute()
        return made, seconds


BY_ACCOUNT = Throttle("account", 10)
BY_ADDRESS = Throttle("address", 100)
