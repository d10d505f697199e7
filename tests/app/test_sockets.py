"""Events that are written straight to a socket, while its own greenlet sleeps."""

import json
from datetime import UTC, datetime

from datamill.models.events import Event
from tests.app.test_runs import add_events, drain, socket_to


def test_live_events_that_overflow_a_stalled_socket_arrive_whole_once_and_in_order(service, user):
    run = user.wait(user.start("chat", name="a", first="ask"))
    data, count = {"text": "é" * 400_000}, 24  # Far more than the kernel holds for one socket.
    with socket_to(user, run.id, f"after={run.last_seq - 1}", max_queue=1, max_size=None) as socket:
        socket.recv(30)
        for seq in range(run.last_seq + 1, run.last_seq + count + 1):
            add_events(service, run, 1, json.dumps(data))
            for _ in range(2):  # A repeated message changes nothing.
                service.broker.publish(
                    [(run.id, [Event(seq=seq, type="test", at=datetime.now(UTC), data=data)])]
                )
        user.decide(run.id, True)
        events, code = drain(socket)
    assert [event["seq"] for event in events] == list(range(run.last_seq + 1, user.run(run.id).last_seq + 1))
    assert (code, [event["data"] == data for event in events[:count]]) == (1000, [True] * count)
