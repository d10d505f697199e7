"""Each side of a comparison, as a process of its own: `python -m bench.sides.WORK SIDE`.

It reads `COUNT IN_FLIGHT` lines, does that many runs with that many at once, and prints `done` for each line.
"""

import asyncio
import itertools
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

CLIENTS = 32  # One client searches all its connections at every request, which would slow the peers.
CONNECTIONS = 8
MODEL = "claude-sonnet-5-6"


@cache
def _clients() -> Any:
    import anthropic

    return itertools.cycle([anthropic.AsyncAnthropic() for _ in range(CLIENTS)])


async def complete(system: str, content: Any) -> str:
    messages = [{"role": "user", "content": content}]
    reply = await next(_clients()).messages.create(
        model=MODEL, max_tokens=8000, system=system, messages=messages
    )
    return reply.content[0].text


@asynccontextmanager
async def checkpoints() -> AsyncIterator[Any]:
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
    from psycopg.rows import dict_row
    from psycopg_pool import AsyncConnectionPool

    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    async with AsyncConnectionPool(os.environ["DATABASE_URL"], max_size=CONNECTIONS, kwargs=options) as pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        yield saver


async def serve(one_run: Callable[[], Awaitable[None]]) -> None:
    async def limited(room: asyncio.Semaphore) -> None:
        async with room:
            await one_run()

    while line := await asyncio.to_thread(sys.stdin.readline):
        count, in_flight = map(int, line.split())
        room = asyncio.Semaphore(in_flight)
        await asyncio.gather(*(limited(room) for _ in range(count)))
        print("done", flush=True)


def serve_datamill(start: Callable[[Any], Any], check: Callable[[Any], None]) -> None:
    """Through the SDK. The service's own slots limit what is in flight."""
    from datamill import Client

    with Client() as client, ThreadPoolExecutor(4) as pool:
        for line in sys.stdin:
            for run in list(pool.map(lambda _: start(client), range(int(line.split()[0])))):
                check(client.wait(run.id))
            print("done", flush=True)
