"""The one way to a model: choose it, bound the cost, and call it."""

import logging
import random
from functools import cache
from time import sleep
from typing import Any

from redis import Redis

from config.models import ModelSettings, Tier, served
from llm import providers
from llm.breaker import Breaker
from llm.errors import BadRequest, ModelError, NotConfigured, PromptTooLong, RetryLater, TimedOut
from llm.failures import Unavailable
from llm.limits import Limits
from llm.messages import Prompt, Reply, Usage
from llm.prices import Prices
from llm.providers.base import Answer, Provider
from llm.replies import judge
from llm.shared import SharedState
from llm.tokens import likely_tokens, most_tokens, text_tokens

log = logging.getLogger(__name__)

TRIES = 3
PATIENCE_SECONDS = 3  # A longer wait is the engine's, which frees the worker.
OUTAGE_SECONDS = 5
LIKELY_REPLY_TOKENS = 300
IMAGES_LEFT_OUT = "(The images that belong here could not be shown to you. Work from the text alone.)\n\n"


class Gateway:
    """Make one per process. Any number of greenlets or threads may share it, and be killed inside it."""

    def __init__(self, settings: ModelSettings, redis_client: Redis) -> None:
        self._settings = settings
        self._prices = Prices(settings)
        shared = SharedState(redis_client)
        self._breaker = Breaker(shared, trust_seconds=0.25)
        self._limits = Limits(shared, settings.model_requests_per_minute, settings.model_tokens_per_minute)
        self._load = cache(lambda name: providers.load(name, settings))
        if not settings.model_problem():
            self._provider(settings.model_for("standard"))  # Import its SDK before there are calls to stall.

    def route(self, tier: Tier, prompt: Prompt, chosen: str | None = None, warm: str | None = None) -> str:
        """The model for a job. `chosen` is the run's own choice; `warm` has this prefix in its cache."""
        allowed = self._settings.allowed_models()
        if chosen and chosen not in allowed:
            raise NotConfigured(
                f"The model {chosen} is not allowed here. Choose one of {', '.join(allowed)}, "
                "or add it to DATAMILL_MODEL_CHOICES."
            )
        model = chosen or self._settings.model_for(tier)
        if chosen or tier != "cheap" or not warm or warm == model or warm not in allowed:
            return model
        cached = text_tokens(prompt.system, prompt.prefix)
        return (
            warm if self._likely_cost(warm, prompt, cached) < self._likely_cost(model, prompt, 0) else model
        )

    def worst_cost(self, model: str, prompt: Prompt) -> float:
        """The most that `complete` can bill. At most one request of a call is billed, so costs do not add."""
        return max(self._most(each, prompt) for each in (model, self._settings.model_fallback) if each)

    def complete(self, model: str, prompt: Prompt) -> Reply:
        """The reply of the model or, while that is down, of the fallback. Raises ModelError or RetryLater."""
        try:
            return self._ask(model, prompt)
        except Unavailable as error:
            outages = [error]
        if (fallback := self._settings.model_fallback) and fallback != model:
            log.warning("Falling back to %s. %s", fallback, outages[0])
            try:
                return self._ask(fallback, prompt)
            except Unavailable as error:
                outages.append(error)
            except ModelError as error:
                if error.usage != Usage():
                    raise
                outages.append(Unavailable(str(error), outages[0].seconds))  # The first model may yet answer.
        seconds = min(outage.seconds or OUTAGE_SECONDS for outage in outages)
        raise RetryLater(" ".join(map(str, outages)), _spread(seconds))

    def _ask(self, model: str, prompt: Prompt) -> Reply:
        if problem := self._settings.access_problem(model):
            raise NotConfigured(problem)
        self._prices.entry(model)  # Spend nothing that could not be counted.
        try:
            answer = self._persist(model, prompt)
        except (BadRequest, PromptTooLong) as error:
            if not prompt.images:
                raise
            log.warning("Asking again without images. %s", error)
            update = {"images": [], "body": IMAGES_LEFT_OUT + prompt.body}
            answer = self._persist(model, prompt.model_copy(update=update))
        usage = answer.usage.model_copy(update={"cost_usd": self._prices.cost(model, answer.usage)})
        return judge(model, prompt, answer._replace(usage=usage))

    def _persist(self, model: str, prompt: Prompt) -> Answer:
        for failures in range(1, TRIES):
            try:
                return self._try(model, prompt)
            except Unavailable as error:
                if (seconds := error.seconds or 0.5 * failures) > PATIENCE_SECONDS:
                    raise
            sleep(_spread(seconds))
        return self._try(model, prompt)

    def _try(self, model: str, prompt: Prompt) -> Answer:
        if seconds := self._breaker.admit(model):
            raise Unavailable(
                f"{model} keeps failing or asked for a pause, so calls to it are held.", seconds
            )
        booked, used = likely_tokens(prompt), 0
        if (seconds := self._limits.take(model, booked, PATIENCE_SECONDS)) > PATIENCE_SECONDS:
            raise RetryLater(
                f"The requests or tokens a minute set for {model} are used up.", _spread(seconds)
            )
        try:
            if seconds:
                sleep(seconds)
            answer = self._send(model, prompt)
            used = answer.usage.prompt_tokens - answer.usage.cache_read_tokens + answer.usage.output_tokens
            return answer
        finally:
            self._limits.correct(model, used - booked)

    def _send(self, model: str, prompt: Prompt) -> Answer:
        """One request, with its outcome told to the breaker."""
        try:
            answer = self._provider(model).send(model, prompt)
        except Unavailable as error:
            if error.seconds:
                self._breaker.hold(model, error.seconds)
            else:
                self._breaker.failed(model)
            raise
        except TimedOut as error:
            # The provider may have finished the reply and billed it, so a second try could break the budget.
            error.usage = Usage(cost_usd=self._most(model, prompt))
            self._breaker.failed(model)
            raise
        self._breaker.succeeded(model)
        return answer

    def _provider(self, model: str) -> Provider[Any]:
        return self._load(served(model).provider)

    def _most(self, model: str, prompt: Prompt) -> float:
        tokens = most_tokens(prompt, self._provider(model).most_tokens_per_image)
        return self._prices.most(model, tokens, prompt.max_tokens)

    def _likely_cost(self, model: str, prompt: Prompt, cached: int) -> float:
        output = min(prompt.max_tokens, LIKELY_REPLY_TOKENS)
        usage = Usage(
            input_tokens=likely_tokens(prompt) - cached, cache_read_tokens=cached, output_tokens=output
        )
        return self._prices.cost(model, usage)


def _spread(seconds: float) -> float:
    """Never early, and not all at the same moment."""
    return seconds * random.uniform(1, 1.25)
