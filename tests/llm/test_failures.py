"""Each way a call fails: its error, its cost, and how often it is tried."""

import json
import socket
import time
import traceback
from email.utils import formatdate

import httpx2
import pytest

from llm.errors import ModelError, RetryLater
from llm.failures import retry_after
from tests.kit.model_server import Delay, Drop, Fail, Raw, Say, in_turn
from tests.llm.conftest import CHART, LOCAL, SONNET, both_protocols, prompt, wait_until


def failure(gateway, model, kind=ModelError, **changes):
    with pytest.raises(kind) as caught:
        gateway.complete(model, prompt(**changes))
    return caught.value


@both_protocols
@pytest.mark.parametrize(
    ("outcome", "code"),
    [
        (Fail(403), "bad_key"),
        (Fail(402), "no_credit"),
        (Fail(400, "Your credit balance is too low"), "no_credit"),
        (Fail(429, "insufficient_quota"), "no_credit"),
        (Fail(404), "unknown_model"),
        (Fail(301, headers={"location": "/elsewhere"}), "unknown_model"),
        (Fail(400), "bad_request"),
        (Fail(500, headers={"x-should-retry": "false"}), "bad_request"),
        (Fail(413), "prompt_too_long"),
        (Fail(429, "Request too large for this model on tokens per min"), "prompt_too_long"),
        (Fail(400, "Output blocked by content filtering policy"), "refused"),
        (Raw(b"<html>Sign in to the network</html>", "text/html"), "malformed"),
        (Raw(b'{"content": [{"type": "te'), "malformed"),
        (Raw(b'{"choices": []}'), "malformed"),
        (Raw(b"\xff\0"), "malformed"),
    ],
)
def test_a_lasting_failure_is_named_and_not_tried_again(server, gateway_with, model, outcome, code):
    server.respond = lambda call: outcome
    error = failure(gateway_with(model_fallback="claude-opus-5-6"), model)
    assert (error.code, error.usage.cost_usd, len(server.calls)) == (code, 0, 1)
    assert model in str(error)
    assert str(error).isprintable()


@both_protocols
@pytest.mark.parametrize(
    ("outcome", "code"),
    [
        ("word " * 200, "truncated"),
        (Say("No.", "refusal"), "refused"),
        (Say("Half", "max_tokens"), "truncated"),
        (Say("Half", "model_context_window_exceeded"), "prompt_too_long"),
        (Say("Wait", "pause_turn"), "malformed"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_unusable_reply_is_billed_and_not_tried_again(server, gateway, model, outcome, code):
    server.respond = lambda call: outcome
    error = failure(gateway, model)
    [call] = server.calls
    assert error.code == code
    assert error.usage.output_tokens == call.usage["output_tokens"]
    assert error.usage.cost_usd > 0


@both_protocols
def test_an_oversize_prompt_says_what_to_lower(gateway, model):
    error = failure(gateway, model, prefix="long" * 200_001)
    assert error.code == "prompt_too_long"
    assert "DATAMILL_CONTEXT_TOKENS" in str(error)


def test_a_prompt_that_the_server_cut_silently_is_not_trusted(server, gateway):
    reply = {
        "choices": [{"message": {"content": "7"}}],
        "usage": {"prompt_tokens": 4096, "completion_tokens": 1},
    }
    server.respond = lambda call: Raw(json.dumps(reply).encode())
    assert gateway.complete(LOCAL, prompt(prefix=("word" + " " * 40) * 2000)).text == "7"
    assert "read only 4,096 tokens" in str(failure(gateway, LOCAL, prefix="word " * 9000))


@pytest.mark.parametrize(("model", "variable"), [(SONNET, "ANTHROPIC_API_KEY"), (LOCAL, "OPENAI_API_KEY")])
def test_a_bad_key_is_named_and_never_shown_even_if_the_server_echoes_it(gateway_with, model, variable):
    key = "sk-wrong-" + "0123456789" * 50
    error = failure(gateway_with(**{variable.lower(): key}), model)
    assert error.code == "bad_key"
    assert variable in str(error)
    assert "sk-wrong-0" not in "".join(traceback.format_exception(error))


def test_a_model_with_no_key_is_not_called(server, gateway_with):
    assert failure(gateway_with(anthropic_api_key=None), SONNET).code == "no_model"
    assert not server.calls


def test_a_request_rejected_with_and_without_images_ends_there(server, gateway):
    server.respond = lambda call: Fail(400)
    assert failure(gateway, SONNET, images=[CHART]).code == "bad_request"
    assert len(server.calls) == 2


@both_protocols
def test_a_timeout_forfeits_the_worst_cost_and_is_not_tried_again(server, gateway_with, model):
    server.respond = lambda call: Delay(600)
    gateway = gateway_with(model_timeout_seconds=0.1)
    error = failure(gateway, model)
    assert (error.code, error.usage.cost_usd) == ("timeout", gateway.worst_cost(model, prompt()))
    wait_until(lambda: server.calls)
    assert [call.wait_for_hang_up(30) for call in server.calls] == [True]


@both_protocols
@pytest.mark.parametrize("outcome", [Fail(500), Fail(529), Fail(429), Fail(408), Drop()])
def test_a_passing_fault_is_tried_again(server, gateway, naps, model, outcome):
    server.respond = in_turn(outcome, outcome, "ok")
    assert gateway.complete(model, prompt()).text == "ok"
    assert len(server.calls) == 3
    assert 0 < naps[0] < naps[1]


def test_a_short_retry_after_is_waited_out(server, gateway, monkeypatch):
    monkeypatch.setattr("llm.gateway.sleep", time.sleep)
    server.respond = in_turn(Fail(429, headers={"retry-after-ms": "100"}), "ok")
    assert gateway.complete(SONNET, prompt()).text == "ok"
    assert server.calls[1].started - server.calls[0].ended >= 0.1


@both_protocols
def test_a_long_retry_after_frees_the_worker_and_holds_the_others_back(server, gateway_with, naps, model):
    server.respond = lambda call: Fail(429, headers={"retry-after": "600"})
    assert 600 <= failure(gateway_with(), model, RetryLater).seconds <= 750
    assert failure(gateway_with(), model, RetryLater).seconds > 500
    assert (len(server.calls), naps) == (1, [])


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("0.5", 0.5), ("0", None), ("-1", None), ("nan", None), ("inf", 3600), ("soon", None)],
)
def test_retry_after_is_read_with_care(value, seconds):
    assert retry_after(httpx2.Headers({"retry-after": value})) == seconds


def test_retry_after_may_be_a_date():
    assert (
        500 < retry_after(httpx2.Headers({"retry-after": formatdate(time.time() + 600, usegmt=True)})) <= 600
    )


def test_an_outage_opens_the_breaker_for_every_worker(server, gateway_with):
    server.respond = lambda call: Fail(529, "Overloaded")
    assert "Overloaded" in str(failure(gateway_with(), SONNET, RetryLater))
    assert len(server.calls) == 3
    for _ in range(3):
        failure(gateway_with(), SONNET, RetryLater)
    assert len(server.calls) == 5


def test_a_server_that_is_not_there_says_what_to_check(gateway_with):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        gateway = gateway_with(openai_base_url=f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1")
        assert "OPENAI_BASE_URL" in str(failure(gateway, LOCAL, RetryLater))


def test_the_fallback_answers_while_the_model_is_down(server, gateway_with):
    server.respond = lambda call: Fail(503) if call.model == SONNET else "ok"
    gateway = gateway_with(model_fallback=LOCAL)
    assert [gateway.complete(SONNET, prompt()).model for _ in range(4)] == [LOCAL] * 4
    assert sum(call.model == SONNET for call in server.calls) == 5


@pytest.mark.parametrize("outcome", [Fail(503, "Down too"), Fail(413, "Down too")])
def test_a_fallback_that_cannot_help_leaves_the_call_to_wait_for_the_model(server, gateway_with, outcome):
    server.respond = lambda call: Fail(503) if call.model == SONNET else outcome
    assert "Down too" in str(failure(gateway_with(model_fallback=LOCAL), SONNET, RetryLater))


def test_what_the_fallback_billed_is_not_lost(server, gateway_with):
    server.respond = lambda call: Fail(503) if call.model == SONNET else Say("No.", "refusal")
    assert failure(gateway_with(model_fallback=LOCAL), SONNET).usage.cost_usd > 0
