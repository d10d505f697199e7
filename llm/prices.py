"""What tokens cost: the operator's own prices, or else those of the genai-prices list."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache

import genai_prices
from genai_prices.types import ClauseEquals, ModelInfo, ModelPrice, TieredPrices

from config.models import ModelSettings, Price, missing_price, served
from llm.errors import NoPrice
from llm.messages import Usage

PROMPT_KINDS = ("input_tokens", "cache_read_tokens", "cache_write_tokens")


class Prices:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.entry = cache(self._find_entry)
        self._dearest_kind = cache(self._find_dearest_kind)

    def cost(self, model: str, usage: Usage) -> float:
        return cost_at(self.entry(model).get_prices(datetime.now(UTC)), usage)

    def most(self, model: str, prompt_tokens: int, output_tokens: int) -> float:
        """The cost of a call that starts now, however its prompt meets the cache and whenever it ends."""
        entry, now = self.entry(model), datetime.now(UTC)
        prompt_tokens = min(prompt_tokens, entry.context_window or prompt_tokens)
        usage = Usage(output_tokens=output_tokens, **{self._dearest_kind(model): prompt_tokens})
        # Some providers charge more at some hours of the day.
        first = entry.get_prices(now)
        last = entry.get_prices(now + timedelta(seconds=60 + self._settings.model_timeout_seconds))
        return cost_at(first, usage) if first is last else max(cost_at(first, usage), cost_at(last, usage))

    def _find_dearest_kind(self, model: str) -> str:
        return max(PROMPT_KINDS, key=lambda kind: self.cost(model, Usage(**{kind: 1000})))

    def _find_entry(self, model: str) -> ModelInfo:
        if price := self._settings.price_override(model):
            return ModelInfo(model, ClauseEquals(model), prices=_model_price(price))
        provider, name = served(model)
        # A name says nothing of what an OpenAI-compatible server charges, so its address must be listed.
        address = self._settings.openai_base_url if provider == "openai" else None
        try:
            if address:
                listed = genai_prices.calc_price(genai_prices.Usage(), name, provider_api_url=address)
            else:
                listed = genai_prices.calc_price(genai_prices.Usage(), name, provider_id=provider)
        except LookupError:
            raise NoPrice(missing_price(model)) from None
        if listed.model_price.input_mtok is None or listed.model_price.output_mtok is None:
            raise NoPrice(missing_price(model))
        return listed.model


def _model_price(price: Price) -> ModelPrice:
    return ModelPrice(**{f"{kind}_mtok": Decimal(str(rate)) for kind, rate in price if rate is not None})


def cost_at(price: ModelPrice, usage: Usage) -> float:
    """As `price.calc_price`, which is slow because it checks the price's own consistency at every call."""

    def rate(name: str, otherwise: float = 0) -> float:
        listed = vars(price).get(name)
        if isinstance(listed, TieredPrices):  # The highest tier that the prompt passes prices every token.
            passed = [tier.price for tier in listed.tiers if usage.prompt_tokens > tier.start]
            listed = passed[-1] if passed else listed.base
        return otherwise if listed is None else float(listed)

    plain = rate("input_mtok")
    millionths = (
        usage.input_tokens * plain
        + usage.cache_read_tokens * rate("cache_read_mtok", plain)
        + usage.cache_write_tokens * rate("cache_write_mtok", plain)
        + usage.output_tokens * rate("output_mtok")
    )
    return round(millionths / 1e6 + rate("requests_kcount") / 1000, 15)
