"""State that workers share through Redis and can do without."""

import logging
from collections.abc import Callable, Sequence
from importlib.resources import files
from time import monotonic

from redis import Redis, RedisError
from redis.commands.core import Script

log = logging.getLogger(__name__)

# Each try on a dead Redis may cost a timeout, so most calls should not make one.
SKIP_SECONDS = 5


class SharedState:
    """Runs the scripts in `lua/`. While Redis is away every script answers 0, which means "go ahead"."""

    def __init__(self, redis_client: Redis) -> None:
        self._redis = redis_client
        self._scripts: dict[str, Script] = {
            path.name.removesuffix(".lua"): redis_client.register_script(path.read_text())
            for path in (files("llm") / "lua").iterdir()
        }
        self._skip_until = 0.0

    def run(self, script: str, keys: Sequence[str], *arguments: float) -> int:
        return self._try(lambda: self._scripts[script](keys, arguments))

    def delete(self, key: str) -> None:
        self._try(lambda: self._redis.delete(key))

    def _try(self, command: Callable[[], object]) -> int:
        if monotonic() < self._skip_until:
            return 0
        try:
            answer = command()
        except RedisError as error:
            self._skip_until = monotonic() + SKIP_SECONDS
            log.warning("Calls go on without shared limits and breakers until Redis is back: %s", error)
            return 0
        return answer if isinstance(answer, int) else 0
