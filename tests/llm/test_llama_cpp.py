"""Both protocols against a real server. Needs `llama-server` on PATH and DATAMILL_TEST_GGUF."""

import os
import shutil
import socket
import subprocess
import time

import fakeredis
import httpx2
import pytest

from config.models import ModelSettings
from llm.errors import BadKey, PromptTooLong, Truncated
from llm.gateway import Gateway
from tests.llm.conftest import CHART, prompt

GGUF, KEY = os.environ.get("DATAMILL_TEST_GGUF"), "llama-test-key"
QUESTION = {
    "system": "Answer in one short sentence.",
    "prefix": "Paris is the capital of France. Rome is the capital of Italy.",
    "body": "What is the capital of France?",
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (GGUF and shutil.which("llama-server")), reason=__doc__),
    pytest.mark.parametrize("model", ["anthropic:tiny", "openai:tiny"]),
]


@pytest.fixture(scope="module")
def url():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = (
        f"--host 127.0.0.1 --port {port} --api-key {KEY} --ctx-size 1024 --parallel 1 --threads 1 --temp 0"
    )
    with subprocess.Popen(["llama-server", "--offline", "--model", GGUF, *options.split()]) as process:
        try:
            while not is_ready(url):
                assert process.poll() is None
                time.sleep(0.1)
            yield url
        finally:
            process.kill()


def is_ready(url):
    try:
        return httpx2.get(f"{url}/health").is_success
    except httpx2.TransportError:
        return False


def connect(url, key=KEY):
    settings = ModelSettings(
        anthropic_base_url=url,
        anthropic_api_key=key,
        openai_base_url=f"{url}/v1",
        openai_api_key=key,
        model_prices={"tiny": {"input": 1, "output": 2}},
    )
    return Gateway(settings, fakeredis.FakeRedis())


def test_a_question_is_answered_and_its_prefix_is_cached(url, model):
    first = connect(url).complete(model, prompt(**QUESTION))
    second = connect(url).complete(model, prompt(**QUESTION))
    assert "Paris" in first.text
    assert second.usage.cache_read_tokens > 20
    assert second.usage.prompt_tokens == first.usage.prompt_tokens


def test_a_model_that_takes_no_images_still_answers(url, model):
    assert "Paris" in connect(url).complete(model, prompt(**QUESTION, images=[CHART])).text


def test_a_cut_reply_is_billed_within_the_bound_even_for_text_of_a_token_a_byte(url, model):
    dense = prompt(**QUESTION | {"prefix": "1,2," * 150}, max_tokens=2)
    with pytest.raises(Truncated) as caught:
        connect(url).complete(model, dense)
    assert caught.value.usage.prompt_tokens > 600
    assert caught.value.usage.cost_usd <= connect(url).worst_cost(model, dense)


def test_an_oversize_prompt_is_named(url, model):
    with pytest.raises(PromptTooLong):
        connect(url).complete(model, prompt(prefix="word " * 2000))


def test_a_wrong_key_is_named(url, model):
    with pytest.raises(BadKey):
        connect(url, "another-key").complete(model, prompt())
