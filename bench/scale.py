"""Many subscribers, and a long history: `python -m bench.scale`."""

import json
import resource
import selectors
import socket
import statistics
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path
from random import Random
from uuid import UUID

import psycopg
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from bench.measuring import own_service, peak_megabytes, seconds
from store import tables
from tests.kit.model_server import Delay
from tests.kit.stack import Service, User
from tests.kit.waiting import until

SUBSCRIBERS = 2000
STEPS = 10


def listen(addresses: list[str], key: str, ready: Path) -> list[float]:
    """Seconds from the start of each commit to its event's arrival, once every socket is open.

    One process stands for all the clients. It parses only when nothing is arriving, so that the figures
    do not count the time that it spends on the other clients' messages.
    """
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    waiting, unread, delays = selectors.DefaultSelector(), deque(), []
    for address in map(parse_uri, addresses):
        protocol, link = ClientProtocol(address), socket.create_connection((address.host, address.port))
        (handshake := protocol.connect()).headers["Authorization"] = f"Bearer {key}"
        protocol.send_request(handshake)
        link.sendall(b"".join(protocol.data_to_send()))
        protocol.receive_data(link.recv(65536))
        waiting.register(link, selectors.EVENT_READ, protocol)
    opened = time.time()
    ready.touch()
    while waiting.get_map() or unread:
        if arrivals := waiting.select(0 if unread else None):
            for client, _ in arrivals:
                try:
                    data = client.fileobj.recv(65536)
                except ConnectionResetError:  # The server did not wait for its goodbye.
                    data = b""
                unread.append((client, data, time.time())) if data else waiting.unregister(client.fileobj)
            continue
        (link, _, _, protocol), data, arrived = unread.popleft()
        protocol.receive_data(data)
        for frame in protocol.events_received():
            if isinstance(frame, Frame) and frame.opcode is Opcode.TEXT:
                at = datetime.fromisoformat(json.loads(frame.data)["at"]).timestamp()
                delays += [arrived - at] * (at > opened)
        with suppress(ConnectionError):
            link.sendall(b"".join(protocol.data_to_send()))  # A pong, or its goodbye.
    return delays


def subscribers(runs: int) -> None:
    with own_service() as service, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        user, ready, chance = service.user(), service.home / "ready", Random(1)
        service.model.respond = lambda _: until(ready.exists, 300) and Delay(chance.uniform(1, 7))
        run_ids = user.start_many("chat", [{"name": "watched", "turns": 6}] * runs)
        addresses = [f"{service.url.replace('http', 'ws')}/api/runs/{each}/ws" for each in run_ids]
        with peak_megabytes(service) as peaks:
            delays = pool.submit(listen, addresses * (SUBSCRIBERS // runs), user.key, ready).result()
    assert len(delays) >= 7 * SUBSCRIBERS, "every subscriber gets each turn's event, and the last"
    cuts = statistics.quantiles(delays, n=100)
    figures = f"{len(delays):,} | {1000 * cuts[49]:.1f} | {1000 * cuts[98]:.1f} | {peaks['web']:.0f}"
    print(f"| {SUBSCRIBERS:,} subscribers to {runs} run(s) | {figures} |", flush=True)


def with_history(service: Service, steps: int) -> tuple[User, list[UUID]]:
    """Copies of a real run, with its steps and events. Gives their owner, and some of them."""
    user = service.user()
    run = user.finish(user.start("chat", name="stored", turns=STEPS - 1))
    service.sql(
        f"CREATE TABLE copies AS SELECT uuidv7() AS copy FROM generate_series(2, {steps // run.usage.steps})"
    )
    for table, key in ((tables.runs, "id"), (tables.steps, "run_id"), (tables.events, "run_id")):
        listed = ", ".join(f'"{column.name}"' for column in table.c if column.name != key)
        copying = (
            f"INSERT INTO {table.name} ({key}, {listed}) SELECT copy, {listed} FROM copies, {table.name}"
        )
        service.sql(f"{copying} WHERE {key} = %s", run.id)
    with psycopg.connect(service.stack.servers["postgres"].admin_url, autocommit=True) as admin:
        admin.execute("VACUUM ANALYZE")
    return user, [row.id for row in service.sql("SELECT id FROM runs ORDER BY random() LIMIT 200")]


def history() -> None:
    paths = {"Run list": "/api/runs", "Run": "/api/runs/{}", "Events": "/api/runs/{}/events"}
    paths |= {"Inbox": "/api/runs?status=needs_human", "Dashboard": "/api/eval/summary"}
    paths |= {"A search that finds nothing": "/api/runs?search=absent"}
    print("\n| Median ms | 10,000 steps stored | 1,000,000 | Ratio |\n|---|---|---|---|")

    def get(user: User, path: str) -> None:
        user.http.get(path).raise_for_status()

    with own_service() as small, own_service() as large:
        both = [with_history(small, 10_000), with_history(large, 1_000_000)]
        for name, path in paths.items():
            turns = [
                [seconds(get, user, path.format(ids[turn])) for user, ids in both] for turn in range(100)
            ]
            few, many = (1000 * statistics.median(each) for each in zip(*turns, strict=True))
            print(f"| {name} | {few:.1f} | {many:.1f} | {many / few:.2f} |", flush=True)


if __name__ == "__main__":
    history()
    print("\n| Commit to client | Events | p50 ms | p99 ms | Web process, MB |\n|---|---|---|---|---|")
    subscribers(200)
    subscribers(1)
