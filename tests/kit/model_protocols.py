"""The two wire protocols of the scripted model server: what each accepts, and how it answers."""

import json
import math
import re
import typing
import uuid
from functools import cache

from tests.kit.model_rules import (
    AutomaticCache,
    BreakpointCache,
    Invalid,
    image_block,
    require,
    require_fields,
    text_block,
)

ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


@cache
def claude_models():
    from anthropic.types import Model

    return typing.get_args(typing.get_args(Model)[0])


def _error_type(status):
    return ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")


def _parts(content):
    require(isinstance(content, str | list), "content: Input should be a valid string or list")
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class Protocol:
    def __init__(self, models, context_window, vision):
        self.models, self.context_window, self.vision = models, context_window, vision
        self.bill = self.cache().bill

    def read(self, call, content, api_key):
        """Fill in the call from its request, or raise `Invalid`."""
        require(len(content) <= 32_000_000, "Request exceeds the maximum allowed number of bytes", 413)
        try:
            call.body = dict(json.loads(content))
            key = call.headers.get("x-api-key") or call.headers.get("authorization", "").removeprefix(
                "Bearer "
            )
            require(api_key in (None, key), f"Incorrect API key provided: {key}", 401, "invalid_api_key")
            require_fields(call.body, self.required, self.optional)
            require(self.serves(call.model), f"model: {call.model}", 404, "model_not_found")
            require(call.body["messages"], "messages: at least one message is required")
            call.blocks = list(self.blocks(call.body))
            self.check(call, sum(block.tokens for block in call.blocks))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise Invalid(f"The request body is not valid: {error!r}") from None
        require(self.vision or not call.images, f"{call.model} is not a multimodal model")

    def serves(self, model):
        return self.models is None or model in self.models

    def max_tokens(self, body):
        return body.get("max_completion_tokens") or body.get("max_tokens") or math.inf


class Messages(Protocol):
    name = "anthropic"
    cache = BreakpointCache
    required = ("model", "messages", "max_tokens")
    optional = frozenset(
        re.findall(
            r"\w+",
            """cache_control container diagnostics inference_geo metadata output_config service_tier speed
            stop_sequences stream system thinking tool_choice tools""",
        )
    )

    def serves(self, model):
        return model in claude_models() or (not model.startswith("claude") and super().serves(model))

    def blocks(self, body):
        yield from (self._block("system", part) for part in _parts(body.get("system") or []))
        for message in body["messages"]:
            require_fields(message, ("role", "content"))
            require(message["role"] in ("user", "assistant"), f"Unexpected role {message['role']!r}")
            require(message["content"], "messages: all messages must have non-empty content")
            yield from (self._block(message["role"], part) for part in _parts(message["content"]))

    def _block(self, role, part):
        if part["type"] == "image":
            require_fields(part, ("type", "source"), ("cache_control",))
            require_fields(source := part["source"], ("type", "media_type", "data"))
            block = image_block(role, source["media_type"], source["data"])
        else:
            require(part["type"] == "text", f"The scripted server takes no {part['type']} blocks")
            require_fields(part, ("type", "text"), ("cache_control", "citations"))
            require(part["text"].strip(), "text content blocks must contain non-whitespace text")
            block = text_block(role, part["text"])
        if control := part.get("cache_control"):
            require_fields(control, ("type",), ("ttl",))
            require(control["type"] == "ephemeral", "cache_control.type: Input should be 'ephemeral'")
            block.breakpoint = True
        return block

    def check(self, call, tokens):
        require("anthropic-version" in call.headers, "anthropic-version: header is required")
        most = call.body["max_tokens"]
        require(isinstance(most, int) and 0 <= most <= 128_000, f"max_tokens: {most} is out of range")
        call.blocks[-1].breakpoint |= bool(call.body.get("cache_control"))
        marks = sum(block.breakpoint for block in call.blocks)
        require(marks <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {marks}.")
        require(len(call.images) <= 100, "Too many images: at most 100 are allowed")
        window = self.context_window
        require(tokens <= window, f"prompt is too long: {tokens} tokens > {window} maximum")

    def error(self, fail):
        return {"type": "error", "error": {"type": _error_type(fail.status), "message": fail.message}}

    def reply(self, call, say):
        return {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": call.model,
            "content": [{"type": "text", "text": say.text}] if say.text else [],
            "stop_reason": say.stop_reason,
            "stop_sequence": None,
            "usage": {
                "input_tokens": call.usage["input_tokens"],
                "output_tokens": call.usage["output_tokens"],
                "cache_read_input_tokens": call.usage["cache_read_tokens"],
                "cache_creation_input_tokens": call.usage["cache_write_tokens"],
            },
        }

    def events(self, call, reply):
        def event(kind, **data):
            return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"

        opening = {"content": [], "stop_reason": None, "usage": reply["usage"] | {"output_tokens": 1}}
        yield event("message_start", message=reply | opening)
        for block in reply["content"]:
            yield event("content_block_start", index=0, content_block=block | {"text": ""})
            yield event("content_block_delta", index=0, delta=block | {"type": "text_delta"})
            yield event("content_block_stop", index=0)
        ending = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
        yield event("message_delta", delta=ending, usage=reply["usage"])
        yield event("message_stop")


class ChatCompletions(Protocol):
    name = "openai"
    cache = AutomaticCache
    required = ("model", "messages")
    optional = frozenset(
        re.findall(
            r"\w+",
            """frequency_penalty logit_bias logprobs max_completion_tokens max_tokens metadata n
            parallel_tool_calls presence_penalty prompt_cache_key prompt_cache_options reasoning_effort
            response_format seed service_tier stop store stream stream_options temperature tool_choice tools
            top_logprobs top_p user verbosity""",
        )
    )

    def blocks(self, body):
        for message in body["messages"]:
            require_fields(message, ("role", "content"), ("name",))
            role = message["role"]
            require(role in ("system", "developer", "user", "assistant"), f"Invalid value: {role!r}")
            for part in _parts(message["content"]):
                require_fields(part, ("type", part["type"]), ("prompt_cache_breakpoint",))
                if part["type"] == "image_url":
                    url = re.fullmatch("data:(.*?);base64,(.*)", part["image_url"]["url"])
                    require(url, "Invalid image URL")
                    yield image_block(role, *url.groups())
                else:
                    yield text_block(role, part["text"])

    def check(self, call, tokens):
        require(
            not ("max_tokens" in call.body and re.match(r"gpt-[5-9]|o\d", call.model)),
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            code="unsupported_parameter",
        )
        require(
            tokens <= self.context_window,
            f"This model's maximum context length is {self.context_window} tokens. "
            f"However, your messages resulted in {tokens} tokens.",
            code="context_length_exceeded",
        )

    def error(self, fail):
        kind = _error_type(fail.status)
        return {"error": {"message": fail.message, "type": kind, "param": None, "code": fail.code}}

    def reply(self, call, say):
        reasons = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}
        read, output = call.usage["cache_read_tokens"], call.usage["output_tokens"]
        prompt = call.usage["input_tokens"] + read
        choice = {"index": 0, "finish_reason": reasons.get(say.stop_reason, say.stop_reason)}
        return {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "object": "chat.completion",
            "created": int(call.started),
            "model": call.model,
            "choices": [choice | {"message": {"role": "assistant", "content": say.text}}],
            "usage": {
                "prompt_tokens": prompt,
                "completion_tokens": output,
                "total_tokens": prompt + output,
                "prompt_tokens_details": {"cached_tokens": read},
            },
        }

    def events(self, call, reply):
        def chunk(*choices, usage=None):
            data = reply | {"object": "chat.completion.chunk", "choices": choices, "usage": usage}
            return f"data: {json.dumps(data)}\n\n"

        [choice] = reply["choices"]
        yield chunk({"index": 0, "delta": choice["message"], "finish_reason": None})
        yield chunk({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
        if call.body.get("stream_options", {}).get("include_usage"):
            yield chunk(usage=reply["usage"])
        yield "data: [DONE]\n\n"
