"""The Messages protocol."""

from typing import Any

import anthropic
import httpx2
from pydantic import BaseModel, NonNegativeInt

from config.models import ModelSettings
from llm.messages import Image, Prompt, Usage
from llm.providers.base import Answer, Provider


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    """The parts we use. The SDK's own parsing checks nothing."""

    content: list[_Block]
    stop_reason: str | None
    usage: _Usage


class Protocol(Provider[anthropic.Anthropic]):
    sdk = anthropic
    client_class = anthropic.Anthropic
    most_tokens_per_image = 5000  # Larger images are scaled down to 4,784 tokens.

    def __init__(self, settings: ModelSettings) -> None:
        base_url = settings.anthropic_base_url or "https://api.anthropic.com"
        super().__init__(settings, settings.anthropic_api_key, base_url)

    def _post(self, client: anthropic.Anthropic, name: str, prompt: Prompt) -> httpx2.Response:
        # The prefix quotes users' files, so it stays out of the system prompt, which carries more authority.
        cached = {"cache_control": {"type": "ephemeral"}}
        content = [*_text(prompt.prefix, **cached), *map(_image, prompt.images), *_text(prompt.body)]
        return client.messages.with_raw_response.create(
            model=name,
            max_tokens=prompt.max_tokens,
            system=_text(prompt.system, **cached) or anthropic.omit,
            messages=[{"role": "user", "content": content}],
        ).http_response

    def _read(self, content: bytes, prompt: Prompt) -> Answer:
        message = _Message.model_validate_json(content)
        usage = Usage(
            input_tokens=message.usage.input_tokens,
            output_tokens=message.usage.output_tokens,
            cache_read_tokens=message.usage.cache_read_input_tokens or 0,
            cache_write_tokens=message.usage.cache_creation_input_tokens or 0,
        )
        text = "".join(block.text for block in message.content if block.type == "text")
        return Answer(text, message.stop_reason, usage)


def _text(text: str, **more: object) -> list[Any]:
    """The API refuses a blank block."""
    return [{"type": "text", "text": text, **more}] if text.strip() else []


def _image(image: Image) -> Any:
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": image.media_type, "data": image.base64},
    }
