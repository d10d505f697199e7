"""The embedded servers, for as long as a `with` block lasts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cli.embedded.postgres import Postgres
from cli.embedded.redis import Redis

__all__ = ["Postgres", "Redis", "Servers", "servers"]


@dataclass(frozen=True)
class Servers:
    postgres: Postgres | None
    redis: Redis | None


@contextmanager
def servers(home: Path, *, postgres: bool = True, redis: bool = True) -> Iterator[Servers]:
    wanted = Servers(Postgres(home) if postgres else None, Redis(home) if redis else None)
    present = [server for server in (wanted.redis, wanted.postgres) if server]
    with ExitStack() as running:
        for server in present:  # Redis comes up while Postgres does.
            running.callback(server.stop)
            server.launch()
        for server in present:
            server.start()
        yield wanted
