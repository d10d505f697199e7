"""The breaker and the limits, on fakeredis."""

import time

import pytest
from fakeredis import FakeRedis

from llm.breaker import Breaker
from llm.errors import ModelError, RetryLater
from llm.limits import Limits
from llm.shared import SharedState
from tests.kit.model_server import Fail, in_turn
from tests.llm.conftest import LOCAL, SONNET, prompt


@pytest.fixture
def shared(redis):
    return SharedState(redis)


@pytest.fixture
def clock(monkeypatch):
    """Stops the clock that fakeredis reads. Call it to move on by some seconds."""
    now = [float(int(time.time()))]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda seconds: now.append(now.pop() + seconds)


def test_only_failures_in_a_row_open_the_breaker(shared, clock):
    breaker = Breaker(shared, threshold=2)
    breaker.failed("a")
    breaker.succeeded("a")
    breaker.failed("a")
    assert breaker.admit("a") == 0
    breaker.failed("a")
    assert (Breaker(shared, threshold=2).admit("a"), breaker.admit("b")) == (10, 0)


def test_one_probe_goes_through_per_cooldown_until_one_succeeds(shared, clock):
    breaker = Breaker(shared, threshold=1)
    breaker.failed("a")
    for _ in range(2):  # The first probe never reports back.
        clock(11)
        assert [breaker.admit("a"), breaker.admit("a")] == [0, 10]
    breaker.succeeded("a")
    assert [breaker.admit("a"), breaker.admit("a")] == [0, 0]


def test_a_hold_outlasts_successes_and_shorter_holds(shared, clock):
    breaker = Breaker(shared)
    breaker.hold("a", 30)
    breaker.hold("a", 1)
    breaker.succeeded("a")
    assert breaker.admit("a") == 30
    clock(31)
    assert breaker.admit("a") == 0


def test_requests_beyond_the_limit_queue_up_and_then_are_turned_away(shared, clock):
    waits = [Limits(shared, 60, None).take("a", 0, patience=2) for _ in range(64)]
    assert waits == [0] * 60 + [1, 2, 3, 3]
    assert Limits(shared, 60, None).take("b", 0, patience=2) == 0
    clock(3)
    assert Limits(shared, 60, None).take("a", 0, patience=2) == 0


def test_a_request_that_one_limit_turns_away_takes_nothing_from_the_other(shared, clock):
    limits = Limits(shared, 2, 600)
    assert [limits.take("a", tokens, 0) for tokens in (600, 300, 300, 0)] == [0, 30, 30, 0]


def test_a_prompt_larger_than_the_limit_goes_through_alone(shared, clock):
    limits = Limits(shared, None, 600)
    assert [limits.take("a", 1200, 0), limits.take("a", 1200, 0)] == [0, 120]


def test_tokens_are_corrected_both_ways(shared, clock):
    limits = Limits(shared, None, 600)
    limits.take("a", 600, 0)
    limits.correct("a", -300)
    assert limits.take("a", 300, 0) == 0
    limits.correct("a", 150)
    assert limits.take("a", 150, 0) == 30


def test_workers_share_the_request_limit(server, gateway_with, naps, clock):
    gateway = gateway_with(model_requests_per_minute=30)
    for _ in range(31):
        gateway.complete(SONNET, prompt())
    with pytest.raises(RetryLater, match="used up") as caught:
        gateway_with(model_requests_per_minute=30, model_fallback=LOCAL).complete(SONNET, prompt())
    assert (len(server.calls), naps) == (31, [2])
    assert 4 <= caught.value.seconds <= 5


def test_the_token_limit_counts_what_was_used(server, gateway_with, clock):
    gateway = gateway_with(model_tokens_per_minute=1000)
    server.respond = in_turn(Fail(400), "word" * 1000)
    with pytest.raises(ModelError):
        gateway.complete(SONNET, prompt(body="word" * 700))
    gateway.complete(SONNET, prompt(body="word" * 200, max_tokens=1000))
    with pytest.raises(RetryLater):
        gateway.complete(SONNET, prompt())


def test_calls_go_on_without_redis_and_limits_return_with_it(gateway_with, redis, redis_server, monkeypatch):
    monkeypatch.setattr("llm.shared.SKIP_SECONDS", 0)
    gateway = gateway_with(model_requests_per_minute=1)
    gateway.complete(SONNET, prompt())
    redis_server.connected = False
    assert gateway.complete(SONNET, prompt()).text == "ok"
    redis_server.connected = True
    redis.flushall()
    redis.script_flush()
    assert gateway.complete(SONNET, prompt()).text == "ok"
    with pytest.raises(RetryLater):
        gateway.complete(SONNET, prompt())


def test_a_dead_redis_is_not_tried_at_every_call(shared, redis_server, caplog, monkeypatch):
    monkeypatch.setattr("llm.shared.SKIP_SECONDS", 600)
    breaker, redis_server.connected = Breaker(shared), False
    assert [breaker.admit("a") for _ in range(5)] == [0] * 5
    assert len(caplog.records) == 1


def test_good_news_is_trusted_for_a_while_and_a_workers_own_bad_news_ends_that():
    server = FakeRedis()
    mine, theirs = (Breaker(SharedState(server), trust_seconds=60) for _ in range(2))
    mine.succeeded("model")
    assert mine.admit("model") == 0
    theirs.hold("model", 30)
    assert (mine.admit("model"), theirs.admit("model") > 0) == (0, True)
    mine.failed("model")
    assert mine.admit("model") > 0
