import json
import os
import subprocess
import sys
import threading

import pytest

from tests.llm.conftest import wait_until


@pytest.mark.parametrize("count", [100, pytest.param(500, marks=pytest.mark.slow)])
def test_many_calls_are_in_flight_at_once_and_killing_one_hangs_up_only_that_one(server, count):
    release = threading.Event()
    server.respond = lambda call: release.wait(120) and call.body_text
    command = [sys.executable, "-m", "tests.llm.greenlet_worker", str(count)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | server.environment, **pipes) as worker:
        try:
            wait_until(lambda: len(server.calls) == count)
            worker.stdin.close()
            wait_until(lambda: sum(call.hung_up for call in server.calls) == count // 2)
        finally:
            release.set()
        replies = json.load(worker.stdout)
    assert replies == [str(number) for number in [*range(0, count, 2), *range(count, count + 10)]]
    assert {int(call.body_text) for call in server.calls if call.hung_up} == set(range(1, count, 2))
