"""The one way to a model."""

from redis import Redis

from config.models import ModelSettings, Tier
from llm.messages import Prompt, Reply


class Gateway:
    def __init__(self, settings: ModelSettings, redis_client: Redis) -> None:
        self._settings = settings

    def route(self, tier: Tier, prompt: Prompt, chosen: str | None = None, warm: str | None = None) -> str:
        """The model for a job."""
        raise NotImplementedError

    def worst_cost(self, model: str, prompt: Prompt) -> float:
        """The most that `complete` can bill. Raises `NoPrice`."""
        raise NotImplementedError

    def complete(self, model: str, prompt: Prompt) -> Reply:
        """Raises `ModelError` or `RetryLater`."""
        raise NotImplementedError
