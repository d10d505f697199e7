"""How quickly the service answers, recovers and obeys, with default settings: `python -m bench.service`."""

import json
import socket
import time
from collections.abc import Callable
from random import Random
from urllib.parse import urlsplit

from bench.measuring import megabytes, own_service, seconds, spread
from tests.kit import faults
from tests.kit.analyst import SALES, Analyst
from tests.kit.model_server import Delay
from tests.kit.stack import Service
from tests.kit.waiting import until

ROUNDS = 5
QUEUED = 10_000
HANDSHAKE = (
    "GET /api/runs/{run_id}/ws HTTP/1.1\r\nHost: bench\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: YSBrZXkgb2YgMTYgYnl0ZQ==\r\n"
    "Authorization: Bearer {key}\r\n\r\n"
)


def row(what: str, measure: Callable[[], float], rounds: int = ROUNDS) -> None:
    print(f"| {what} | {spread([measure() for _ in range(rounds)], 2)} s |", flush=True)


def answering(service: Service) -> None:
    user, service.model.respond = service.user(), Analyst()
    user.describe(user.put("sales.csv", SALES))

    def finish(start: Callable[[], object]) -> None:
        assert user.finish(start()).status == "succeeded"

    row("A script, from POST to the last event", lambda: seconds(finish, lambda: user.script("print(1)")))
    row("A one-round analysis, instant model", lambda: seconds(finish, lambda: user.ask("The total?")))


def cancelling(service: Service) -> None:
    user, model = service.user(), service.model
    model.respond = lambda _: Delay(600)
    chat = {"kind": "chat", "input": {"name": "child"}}
    endless = {"kind": "script", "input": {"code": "while True: pass"}}

    def cancel() -> float:
        model.calls.clear()
        run_id = user.start("tree", children=[endless, *[chat] * 50])
        until(lambda: len(model.calls) == 50)
        started = time.perf_counter()
        assert user.finish(user.cancel(run_id)).status == "cancelled"
        until(lambda: all(call.hung_up for call in model.calls))
        return time.perf_counter() - started

    row("Cancel a tree with a busy script and 50 model calls", cancel)


def fairness(service: Service) -> None:
    heavy, light, model = service.user(), service.user(), service.model
    model.respond = lambda call: Delay(Random().uniform(2, 6) if "bulk" in call.body_text else 0)
    heavy.start_many("chat", [{"name": "bulk"}] * (QUEUED + 1000))
    until(lambda: any(call.ended for call in model.calls[-300:] if "bulk" in call.body_text))
    whole_run = lambda: seconds(lambda: light.finish(light.start("chat", name="light")))  # noqa: E731
    row(f"A user's whole run, while another has {QUEUED:,} queued", whole_run)
    service.sql("UPDATE runs SET flag = 'cancel' WHERE user_id = %s AND schedule <> 'done'", heavy.id)
    until(lambda: not service.sql("SELECT 1 FROM runs WHERE schedule <> 'done' LIMIT 1"))


def recovery(service: Service) -> None:
    user, model = service.user(), service.model

    def after(fault: Callable[[Service, Random], None]) -> float:
        model.calls.clear()
        model.respond = lambda call: Delay(600 if call is model.calls[0] else 0)
        run_id = user.start("chat", name="interrupted")
        until(lambda: model.calls)
        started = time.perf_counter()
        fault(service, Random())
        service.heal()
        assert user.finish(run_id).status == "succeeded"
        return time.perf_counter() - started

    row("SIGKILL of a worker, to the end of its run", lambda: after(faults.kill_think), 3)
    row("SIGKILL of everything, to the same", lambda: after(faults.kill_everything), 3)


def stalled_reader(service: Service) -> None:
    """The run's events are published again and again, far beyond what any socket buffers."""
    user, service.model.respond = service.user(), lambda _: Delay(600)
    run_id, address = user.start("chat", name="watched"), urlsplit(service.url)
    with socket.create_connection((address.hostname, address.port)) as reader:
        reader.sendall(HANDSHAKE.format(run_id=run_id, key=user.key).encode())
        assert b" 101 " in reader.recv(100)
        before, data = megabytes(service, "web"), json.dumps({"text": "x" * 50_000})
        first = until(lambda: service.model.calls and user.run(run_id).last_seq) + 1
        for seq in range(first, first + 10_000):
            service.redis.publish("datamill:events", f"{run_id}\n{seq} filler {data}")
            time.sleep(0.0005)
        growth = megabytes(service, "web") - before
    print(f"| 500 MB of events for a reader that takes none | web process grows by {growth:.0f} MB |")


def main() -> None:
    print("| | Median (least–most) |\n|---|---|")
    with own_service() as service:
        for part in (answering, cancelling, fairness, recovery, stalled_reader):
            part(service)


if __name__ == "__main__":
    main()
