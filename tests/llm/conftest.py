import io
import os
import time
from functools import cache

import fakeredis
import httpx2
import PIL.Image
import pytest

from config.models import ModelSettings
from llm.gateway import Gateway
from llm.messages import Image, Prompt
from tests.kit.model_server import ModelServer

SONNET, HAIKU, OPUS, LOCAL = "claude-sonnet-5-6", "claude-haiku-5-5", "claude-opus-5-6", "qwen3:8b"
both_protocols = pytest.mark.parametrize("model", [SONNET, LOCAL])

_certificates = cache(httpx2.create_ssl_context)  # Reading them takes longer than most tests.
_png = io.BytesIO()
PIL.Image.new("RGB", (640, 480)).save(_png, "PNG")
CHART = Image(media_type="image/png", data=_png.getvalue())


def prompt(**changes):
    fields = {
        "system": "Be exact.",
        "prefix": "sales.csv has 3 rows.",
        "body": "How many?",
        "max_tokens": 100,
    }
    return Prompt(**fields | changes)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "DATAMILL_MODEL", "DATAMILL_CONTEXT")):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def redis_server():
    return fakeredis.FakeServer()


@pytest.fixture
def redis(redis_server):
    return fakeredis.FakeRedis(server=redis_server)


@pytest.fixture
def naps(monkeypatch):
    """The waits that a gateway asks for, recorded instead of slept."""
    naps = []
    monkeypatch.setattr("llm.gateway.sleep", naps.append)
    return naps


@pytest.fixture
def gateway_with(server, redis, naps, monkeypatch):
    """Makes gateways that, like workers, share one Redis. Both providers are the scripted server."""
    monkeypatch.setattr(httpx2, "create_ssl_context", _certificates)

    def make(**changes):
        settings = {
            "anthropic_api_key": server.api_key,
            "anthropic_base_url": server.url,
            "openai_api_key": server.api_key,
            "openai_base_url": server.openai_url,
            "model_prices": {LOCAL: {"input": 1, "output": 2, "cache_read": 0.5}},
        }
        return Gateway(ModelSettings(**settings | changes), redis)

    return make


@pytest.fixture
def gateway(gateway_with):
    return gateway_with()
