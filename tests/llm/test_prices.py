"""Prices, the bound on a call's cost, and routing."""

from datetime import UTC, datetime
from random import Random

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot
from hypothesis import given, settings
from hypothesis import strategies as st

from config.models import DEFAULT_MODELS, ModelSettings
from llm.errors import NoPrice, NotConfigured
from llm.messages import Usage
from llm.prices import Prices, cost_at
from tests.kit.model_protocols import claude_models
from tests.llm.conftest import CHART, HAIKU, LOCAL, OPUS, SONNET, both_protocols, prompt

EACH = Usage(input_tokens=1000, output_tokens=1000, cache_read_tokens=1000, cache_write_tokens=1000)


@pytest.mark.parametrize("model", DEFAULT_MODELS.values())
def test_the_sdk_and_the_price_list_know_each_default_model(model):
    assert model in claude_models()
    assert Prices(ModelSettings()).entry(model).id == model


@pytest.mark.parametrize(
    ("override", "per_million"),
    [
        (None, 2 + 10 + 0.1 + 2.5),
        ({"input": 1, "output": 3}, 1 + 3 + 1 + 1),
        ({"input": 1, "output": 3, "cache_read": 0, "cache_write": 2}, 1 + 3 + 0 + 2),
        ("free", 0),
    ],
)
def test_each_kind_of_token_has_its_price(override, per_million):
    prices = Prices(ModelSettings(model_prices={SONNET: override} if override else {}))
    assert prices.cost(SONNET, EACH) == pytest.approx(per_million / 1000)


def test_a_listed_service_is_priced_by_its_address():
    assert Prices(ModelSettings()).cost("gpt-4o", Usage(input_tokens=1000)) == pytest.approx(0.0025)
    assert Prices(ModelSettings(openai_base_url="https://api.mistral.ai/v1")).cost(
        "mistral-large-latest", EACH
    )


@pytest.mark.parametrize("model", ["unheard-of", "gpt-4o", "anthropic:unheard-of"])
def test_a_model_with_no_price_is_never_called(server, gateway, model):
    for attempt in (gateway.worst_cost, gateway.complete):
        with pytest.raises(NoPrice, match="DATAMILL_MODEL_PRICES"):
            attempt(model, prompt())
    assert not server.calls


def test_no_split_of_the_tokens_costs_more_than_the_bound():
    odd = {"input": 1, "output": 1, "cache_read": 3}
    prices = Prices(ModelSettings(model_prices={LOCAL: odd}))
    counts = st.integers(0, 300_000)

    @settings(derandomize=True, deadline=None, database=None)
    @given(
        st.sampled_from([HAIKU, SONNET, OPUS, LOCAL]),
        st.builds(
            Usage,
            input_tokens=counts,
            output_tokens=counts,
            cache_read_tokens=counts,
            cache_write_tokens=counts,
        ),
    )
    def check(model, usage):
        assert prices.cost(model, usage) <= prices.most(model, usage.prompt_tokens, usage.output_tokens)

    check()


@both_protocols
@pytest.mark.parametrize("changes", [{}, {"prefix": "数" * 9000}, {"images": [CHART] * 3}])
def test_the_worst_cost_covers_a_reply_of_full_length(server, gateway, model, changes):
    server.respond = lambda call: "word" * 100
    assert gateway.complete(model, prompt(**changes)).usage.cost_usd < gateway.worst_cost(
        model, prompt(**changes)
    )


def test_the_worst_cost_allows_a_token_for_every_byte_and_little_more(gateway):
    assert 0.25 < gateway.worst_cost(SONNET, prompt(prefix="1," * 50_000)) < 0.255


def test_the_worst_cost_covers_a_dearer_fallback(gateway, gateway_with):
    assert gateway_with(model_fallback=OPUS).worst_cost(HAIKU, prompt()) == gateway.worst_cost(OPUS, prompt())


def test_usage_adds_up():
    total = EACH + Usage(input_tokens=1, cost_usd=0.5)
    assert total == EACH.model_copy(update={"input_tokens": 1001, "cost_usd": 0.5})


def test_each_tier_has_its_model_unless_the_run_chose_one(gateway_with):
    gateway = gateway_with(model_choices=[LOCAL])
    assert [gateway.route(tier, prompt(), warm=SONNET) for tier in DEFAULT_MODELS] == [HAIKU, SONNET, OPUS]
    assert {gateway.route(tier, prompt(), chosen=LOCAL, warm=SONNET) for tier in DEFAULT_MODELS} == {LOCAL}
    with pytest.raises(NotConfigured, match="DATAMILL_MODEL_CHOICES"):
        gateway.route("cheap", prompt(), chosen="claude-fable-5-2")


def test_a_cheap_job_stays_on_the_warm_model_when_that_costs_less(gateway_with):
    gateway = gateway_with(model_cheap="claude-haiku-4-5")
    files = "region,sales\n" * 5000
    assert gateway.route("cheap", prompt(prefix=files), warm=SONNET) == SONNET
    assert gateway.route("cheap", prompt(prefix=files)) == "claude-haiku-4-5"
    assert gateway.route("cheap", prompt(body=files), warm=SONNET) == "claude-haiku-4-5"
    assert gateway.route("strong", prompt(prefix=files), warm=SONNET) == OPUS


def test_costs_agree_with_the_price_lists_own_arithmetic_for_every_listed_model():
    chance, now = Random(1), datetime.now(UTC)
    listed = [model.get_prices(now) for provider in get_snapshot().providers for model in provider.models]
    priced = [price for price in listed if price.input_mtok is not None and price.output_mtok is not None]
    assert len(priced) > 500
    kinds = [name for name in Usage.model_fields if name != "cost_usd"]
    for price in priced:
        cases = [{name: chance.randrange(most) for name in kinds} for most in (1000, 400_000)]
        tiers = getattr(price.input_mtok, "tiers", [])
        cases += [{"input_tokens": tier.start + past} for tier in tiers for past in (0, 1)]
        for counts in cases:
            usage = Usage(**counts)
            theirs = price.calc_price(genai_prices.Usage(**counts | {"input_tokens": usage.prompt_tokens}))
            assert cost_at(price, usage) == pytest.approx(float(theirs["total_price"])), price
