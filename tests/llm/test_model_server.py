"""The scripted server, seen through the SDKs alone."""

import base64
import threading

import anthropic
import openai
import pytest

from tests.kit.model_server import Delay, ModelServer
from tests.llm.conftest import CHART, SONNET, wait_until

HELLO = [{"role": "user", "content": "hello"}]
MARK = {"cache_control": {"type": "ephemeral"}}


@pytest.fixture
def claude(server):
    with anthropic.Anthropic(base_url=server.url, api_key=server.api_key, max_retries=0) as client:
        yield client


def text(words, **more):
    return {"type": "text", "text": words, **more}


def image(media_type="image/png", data=CHART.data):
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(data).decode()}
    return {"type": "image", "source": source}


def user(*blocks):
    return [{"role": "user", "content": list(blocks)}]


def test_messages_are_answered_whole_and_streamed_over_one_connection(server, claude):
    server.respond = lambda call: call.body_text.upper()
    whole = claude.messages.create(model=SONNET, max_tokens=9, system="Be brief.", messages=HELLO)
    with claude.messages.stream(model=SONNET, max_tokens=9, system="Be brief.", messages=HELLO) as stream:
        streamed = stream.get_final_message()
    assert whole.content[0].text == streamed.content[0].text == "HELLO"
    assert whole.usage.output_tokens == streamed.usage.output_tokens == 2
    assert [call.text for call in server.calls] == ["Be brief.\n\nhello"] * 2
    assert server.connections == 1


def test_chat_completions_are_answered_whole_and_streamed(server):
    with openai.OpenAI(base_url=server.openai_url, api_key=server.api_key) as client:
        whole = client.chat.completions.create(model="local", messages=HELLO)
        chunks = list(client.chat.completions.create(model="local", messages=HELLO, stream=True))
    assert whole.choices[0].message.content == chunks[0].choices[0].delta.content == "ok"
    assert chunks[-1].choices[0].finish_reason == "stop"


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"extra_headers": {"Authorization": "Bearer other"}}, 401, "API key"),
        ({"model": "claude-imagined"}, 404, "claude-imagined"),
        ({"extra_body": {"temperature": 0}}, 400, "temperature: Extra"),
        ({"max_tokens": anthropic.omit}, 400, "max_tokens: Field required"),
        ({"messages": []}, 400, "at least one"),
        ({"messages": user(text(" \n"))}, 400, "non-whitespace"),
        ({"messages": user(*[text("a", **MARK)] * 5)}, 400, "maximum of 4"),
        ({"messages": user(image(data=b"not a picture"))}, 400, "Could not process image"),
        ({"messages": user(image("image/jpeg"))}, 400, "does not match"),
        ({"messages": user(image("image/svg+xml"))}, 400, "media_type"),
        ({"messages": user(text("long" * 200_001))}, 400, "prompt is too long"),
    ],
)
def test_what_the_real_api_refuses_is_refused(server, claude, change, status, words):
    with pytest.raises(anthropic.APIStatusError, match=words):
        claude.messages.create(
            **{"model": SONNET, "max_tokens": 9, "messages": HELLO, "timeout": 60} | change
        )
    assert [call.status for call in server.calls] == [status]


def test_the_cache_follows_the_published_rules(claude):
    def cached(*blocks, model=SONNET):
        usage = claude.messages.create(model=model, max_tokens=9, messages=user(*blocks)).usage
        return usage.cache_creation_input_tokens, usage.cache_read_input_tokens

    long = "word" * 5000
    assert cached(text("too short", **MARK)) == (0, 0)
    assert cached(text(long)) == (0, 0)
    assert cached(text(long, **MARK), text("one")) == (5000, 0)
    assert cached(text(long, **MARK), text("two")) == (0, 5000)
    assert cached(text(long), text("more", **MARK)) == (1, 5000)
    assert cached(text(long, **MARK), image()) == (5000, 0)
    assert cached(text(long, **MARK), model="claude-opus-5-6") == (5000, 0)


def test_calls_that_start_before_the_first_reply_all_write_the_cache(server, claude):
    together = threading.Barrier(2)
    server.respond = lambda call: str(together.wait(30))
    request = {"model": SONNET, "max_tokens": 9, "messages": user(text("word" * 5000, **MARK))}
    other = threading.Thread(target=claude.messages.create, kwargs=request)
    other.start()
    claude.messages.create(**request)
    other.join()
    assert [call.usage["cache_write_tokens"] for call in server.calls] == [5000, 5000]


def test_a_client_that_leaves_is_noticed(server, claude):
    server.respond = lambda call: Delay(600)
    with pytest.raises(anthropic.APITimeoutError):
        claude.messages.create(
            model=SONNET, max_tokens=9, messages=HELLO, timeout=anthropic.Timeout(30, read=0.05)
        )
    wait_until(lambda: server.calls and server.calls[0].ended)
    assert server.calls[0].hung_up


def test_an_error_in_respond_fails_the_test():
    def call_a_broken_script():
        with ModelServer(lambda call: 1 / 0) as server, pytest.raises(openai.BadRequestError):
            openai.OpenAI(base_url=server.openai_url, api_key=server.api_key).chat.completions.create(
                model="local", messages=HELLO
            )

    with pytest.raises(ZeroDivisionError):
        call_a_broken_script()
