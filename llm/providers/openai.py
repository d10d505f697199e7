"""Chat completions, as served by OpenAI, NVIDIA NIM, vLLM, Ollama, llama.cpp and others."""

import re
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, NonNegativeInt

from config.models import ModelSettings
from llm.messages import Prompt, Usage
from llm.providers.base import Answer, Provider
from llm.tokens import most_tokens

STOP_REASONS = {"stop": "end_turn", "eos": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
# Servers with no reasoning parser leave a model's thoughts in its reply, drafts of our tags included.
THOUGHTS = re.compile(r"\A\s*<think>.*?</think>\s*", re.S)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Cached(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0
    total_tokens: NonNegativeInt = 0
    prompt_tokens_details: _Cached | None = None

    def split(self) -> Usage:
        details = self.prompt_tokens_details or _Cached()
        read = min(details.cached_tokens or 0, self.prompt_tokens)
        written = min(details.cache_write_tokens or 0, self.prompt_tokens - read)
        return Usage(
            input_tokens=self.prompt_tokens - read - written,
            # Some servers count reasoning, which is billed as output, only in the total.
            output_tokens=max(self.completion_tokens, self.total_tokens - self.prompt_tokens),
            cache_read_tokens=read,
            cache_write_tokens=written,
        )


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Protocol(Provider[openai.OpenAI]):
    sdk = openai
    client_class = openai.OpenAI
    most_tokens_per_image = 50_000  # gpt-4o-mini counts up to 48,169 for one; most models count far fewer.

    def __init__(self, settings: ModelSettings) -> None:
        base_url = settings.openai_base_url or "https://api.openai.com/v1"
        super().__init__(settings, settings.openai_api_key, base_url)
        self._refuse_max_tokens: set[str] = set()

    def _post(self, client: openai.OpenAI, name: str, prompt: Prompt) -> httpx2.Response:
        # A server that does not know `max_completion_tokens` ignores it and would write without limit.
        # One that does not take `max_tokens` says so. Hence the old name goes first.
        create, messages = client.chat.completions.with_raw_response.create, _messages(name, prompt)
        if name not in self._refuse_max_tokens:
            try:
                return create(model=name, messages=messages, max_tokens=prompt.max_tokens).http_response
            except openai.BadRequestError as error:
                if error.code != "unsupported_parameter" or "max_completion_tokens" not in error.message:
                    raise
                self._refuse_max_tokens.add(name)
        return create(model=name, messages=messages, max_completion_tokens=prompt.max_tokens).http_response

    def _read(self, content: bytes, prompt: Prompt) -> Answer:
        completion = _Completion.model_validate_json(content)
        if completion.usage and completion.usage.prompt_tokens:
            usage = completion.usage.split()
        else:  # A call that the server did not count is not free.
            tokens = most_tokens(prompt, self.most_tokens_per_image)
            usage = Usage(input_tokens=tokens, output_tokens=prompt.max_tokens)
        message, reason = completion.choices[0].message, completion.choices[0].finish_reason or "stop"
        stop_reason = "refusal" if message.refusal else STOP_REASONS.get(reason, reason)
        return Answer(THOUGHTS.sub("", message.content or ""), stop_reason, usage)


def _messages(name: str, prompt: Prompt) -> list[Any]:
    system = [{"role": "system", "content": prompt.system}] if prompt.system.strip() else []
    return [*system, {"role": "user", "content": _content(name, prompt)}]


def _content(name: str, prompt: Prompt) -> object:
    # From GPT-5.6 on, a prefix is cached only up to a breakpoint. Other models find it by themselves.
    version = re.match(r"gpt-(\d)(?:\.(\d+))?(?!\d)", name)
    marked = version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)
    if not (marked or prompt.images):  # Every server takes a plain string.
        return "\n\n".join(filter(None, [prompt.prefix, prompt.body]))
    mark = {"prompt_cache_breakpoint": {"mode": "explicit"}} if marked else {}
    urls = [f"data:{image.media_type};base64,{image.base64}" for image in prompt.images]
    parts: list[dict[str, Any]] = [
        {"type": "text", "text": prompt.prefix, **mark},
        *({"type": "image_url", "image_url": {"url": url}} for url in urls),
        {"type": "text", "text": prompt.body},
    ]
    return [part for part in parts if part.get("text") != ""]
