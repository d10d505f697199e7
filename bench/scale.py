"""Many subscribers, and a long history: `python -m bench.scale`."""

import asyncio
import json
import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from multiprocessing import get_context
from random import Random

from websockets.asyncio.client import connect

from bench.measuring import own_service, peak_megabytes, seconds
from store import tables
from tests.kit.model_server import Delay
from tests.kit.stack import Service, User
from tests.kit.waiting import until

SUBSCRIBERS = 2000
STEPS = 10


def listen(addresses: list[str], key: str, ready: str) -> list[float]:
    """Seconds from the start of each commit to its event's arrival, once every socket is open."""
    delays: list[float] = []

    async def follow(socket) -> None:
        async for message in socket:
            arrived, at = time.time(), datetime.fromisoformat(json.loads(message)["at"]).timestamp()
            delays.extend([arrived - at] * (at > opened))

    async def main() -> None:
        nonlocal opened
        options = {
            "additional_headers": {"Authorization": f"Bearer {key}"},
            "proxy": None,
            "ping_interval": None,
        }
        sockets = [await connect(address, **options) for address in addresses]
        opened = time.time()
        open(ready, "w").close()  # noqa: PTH123
        await asyncio.gather(*map(follow, sockets))

    opened = 0.0
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    asyncio.run(main())
    return delays


def subscribers(runs: int) -> None:
    with own_service() as service, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        user, ready, chance = service.user(), service.home / "ready", Random(1)
        service.model.respond = lambda _: until(ready.exists, 300) and Delay(chance.uniform(1, 7))
        run_ids = user.start_many("chat", [{"name": "watched", "turns": 6}] * runs)
        addresses = [f"{service.url.replace('http', 'ws')}/api/runs/{each}/ws" for each in run_ids]
        with peak_megabytes(service) as peaks:
            delays = pool.submit(listen, addresses * (SUBSCRIBERS // runs), user.key, str(ready)).result()
    cuts = statistics.quantiles(delays, n=100)
    figures = f"{len(delays):,} | {1000 * cuts[49]:.1f} | {1000 * cuts[98]:.1f} | {peaks['web']:.0f}"
    print(f"| {SUBSCRIBERS:,} subscribers to {runs} run(s) | {figures} |", flush=True)


def multiply(service: Service, run_id: object, copies: int) -> None:
    """Copies of a real run, with its steps and events."""
    service.sql("CREATE TABLE copies AS SELECT uuidv7() AS copy FROM generate_series(1, %s)" % copies)  # noqa: UP031
    for table, key in ((tables.runs, "id"), (tables.steps, "run_id"), (tables.events, "run_id")):
        names = [name for name in table.c.keys() if name not in (key, "idempotency_key")]  # noqa: SIM118
        listed = ", ".join(f'"{name}"' for name in names)
        copying = (
            f"INSERT INTO {table.name} ({key}, {listed}) SELECT copy, {listed} FROM copies, {table.name}"
        )
        service.sql(f"{copying} WHERE {key} = %s", run_id)
    for statement in ("DROP TABLE copies", "ANALYZE", "CHECKPOINT"):
        service.sql(statement)


def reading(service: Service, user: User) -> dict[str, float]:
    run_ids = [row.id for row in service.sql("SELECT id FROM runs ORDER BY random() LIMIT 300")]
    paths = {"Run list": "/api/runs", "Run": "/api/runs/{}", "Events": "/api/runs/{}/events"}
    paths |= {"Search": "/api/runs?search=absent", "Inbox": "/api/runs?status=needs_human"}
    paths |= {"Dashboard": "/api/eval/summary"}

    def median(path: str) -> float:
        some = run_ids if "{}" in path else run_ids[:40]
        return statistics.median(
            seconds(lambda p: user.http.get(p).raise_for_status(), path.format(each)) for each in some
        )

    return {name: 1000 * median(path) for name, path in paths.items()}


def history() -> None:
    with own_service() as service:
        user = service.user()
        run = user.finish(user.start("chat", name="stored", turns=STEPS - 1))
        multiply(service, run.id, 10_000 // run.usage.steps)
        short = reading(service, user)
        multiply(service, run.id, 990_000 // run.usage.steps)
        long = reading(service, user)
    print("\n| Median ms | 10,000 steps stored | 1,000,000 | Ratio |\n|---|---|---|---|")
    for name, few in short.items():
        print(f"| {name} | {few:.1f} | {long[name]:.1f} | {long[name] / few:.2f} |")


if __name__ == "__main__":
    print("| Commit to client | Events | p50 ms | p99 ms | Web process, MB |\n|---|---|---|---|---|")
    subscribers(200)
    subscribers(1)
    history()
