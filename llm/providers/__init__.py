"""One module for each wire protocol. Each defines `Protocol`, and is named as in `config.models.served`."""

from importlib import import_module
from typing import Any

from config.models import ModelSettings
from llm.providers.base import Provider


def load(name: str, settings: ModelSettings) -> Provider[Any]:
    """An SDK is slow to import, so only those in use are."""
    provider: Provider[Any] = import_module(f"{__name__}.{name}").Protocol(settings)
    return provider
