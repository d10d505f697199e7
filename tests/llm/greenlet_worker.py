"""Stands for a think worker: starts many calls, kills half when told to, and prints how the rest ended."""

from gevent import monkey

monkey.patch_all()

import json  # noqa: E402
import sys  # noqa: E402

import fakeredis  # noqa: E402
import gevent  # noqa: E402
import gevent.socket  # noqa: E402

from config.models import ModelSettings  # noqa: E402
from llm.gateway import Gateway  # noqa: E402
from llm.messages import Prompt  # noqa: E402

gateway = Gateway(ModelSettings(), fakeredis.FakeRedis(max_connections=1000))


def ask(number):
    prompt = Prompt(system="", prefix="", body=str(number), max_tokens=9)
    return gateway.complete("claude-sonnet-5-6", prompt).text


count = int(sys.argv[1])
calls = [gevent.spawn(ask, number) for number in range(count)]
gevent.socket.wait_read(sys.stdin.fileno())
gevent.killall(calls[1::2])
# These take over the clients that the killed calls left behind.
later = [gevent.spawn(ask, number) for number in range(count, count + 10)]
print(json.dumps([call.get() for call in calls[::2] + later]))
