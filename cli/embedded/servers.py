"""Both embedded servers, for as long as a `with` block lasts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cli.embedded.postgres import Postgres
from cli.embedded.redis import Redis

__all__ = ["Postgres", "Redis", "Servers", "servers"]


@dataclass(frozen=True)
class Servers:
    postgres: Postgres
    redis: Redis


@contextmanager
def servers(home: Path) -> Iterator[Servers]:
    postgres, redis = Postgres(home), Redis(home)
    with ExitStack() as running:
        running.callback(redis.stop)
        redis.launch()  # It comes up while Postgres does.
        running.enter_context(postgres)
        redis.start()
        yield Servers(postgres, redis)
