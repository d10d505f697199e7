"""The providers' published rules for content, token counts and prompt caches."""

import base64
import io
import math
import time
from dataclasses import dataclass

import PIL.Image

CACHE_SECONDS = 300
LOOKBACK_BLOCKS = 20


class Invalid(Exception):
    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.status, self.code = status, code


def require(condition, message, status=400, code=None):
    if not condition:
        raise Invalid(message, status, code)


def require_fields(value, required, optional=()):
    require(isinstance(value, dict), "Input should be a valid dictionary")
    for name in required:
        require(name in value, f"{name}: Field required")
    for name in value:
        require(name in required or name in optional, f"{name}: Extra inputs are not permitted")


def count_tokens(text):
    """Four bytes a token stands in for a tokenizer."""
    return math.ceil(len(text.encode()) / 4)


@dataclass
class Block:
    role: str
    tokens: int
    text: str = ""
    image: bytes | None = None
    breakpoint: bool = False


def text_block(role, text):
    require(isinstance(text, str), "text: Input should be a valid string")
    return Block(role, count_tokens(text), text)


def image_block(role, media_type, encoded):
    require(role == "user", "Only user messages may hold an image")
    require(
        media_type in ("image/jpeg", "image/png", "image/gif", "image/webp"),
        "image.source.media_type: Input should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'",
    )
    require(len(encoded) <= 5 * 2**20, "image exceeds 5 MB maximum")
    try:
        data = base64.b64decode(encoded, validate=True)
        picture = PIL.Image.open(io.BytesIO(data))
    except (ValueError, OSError):
        raise Invalid("Could not process image") from None
    require(picture.get_format_mimetype() == media_type, "Image does not match the provided media type")
    require(max(picture.size) <= 8000, "At least one of the image dimensions exceed max allowed size: 8000")
    patches = math.ceil(picture.width / 28) * math.ceil(picture.height / 28)
    return Block(role, min(patches, 4784), image=data)


def _usage(total, read, written=0):
    return {"input_tokens": total - read - written, "cache_read_tokens": read, "cache_write_tokens": written}


class BreakpointCache:
    """Anthropic's cache: per model, written at breakpoints, and there only once a reply has begun."""

    def __init__(self):
        self._entries = {}  # The hash of a prefix -> when it was written and last used.

    def bill(self, call):
        # The published minimum varies by model; these two figures stand for all.
        least = 1024 if "sonnet" in call.model else 4096
        prefixes = list(self._prefixes(call))
        marks = [at for at, block in enumerate(call.blocks) if block.breakpoint and prefixes[at][1] >= least]
        looked_at = [prefix for at in marks for prefix in prefixes[max(0, at + 1 - LOOKBACK_BLOCKS) : at + 1]]
        hits = [(key, tokens) for key, tokens in looked_at if self._holds(key, call.started)]
        now = time.time()
        for key, _ in hits + [prefixes[at] for at in marks]:
            self._entries[key] = (self._entries[key][0] if self._holds(key, now) else now, now)
        read = max((tokens for _, tokens in hits), default=0)
        return _usage(prefixes[-1][1], read, prefixes[marks[-1]][1] - read if marks else 0)

    def _holds(self, key, moment):
        written, used = self._entries.get(key, (math.inf, 0))
        return written <= moment < used + CACHE_SECONDS

    def _prefixes(self, call):
        # Images anywhere in a request, and these settings, void cached messages but not the system prompt.
        settings = (bool(call.images), repr([call.body.get(name) for name in ("thinking", "output_config")]))
        key, tokens = hash((call.model, repr(call.body.get("tools")))), 0
        for block in call.blocks:
            key = hash((key, block.role, block.text, block.image, block.role != "system" and settings))
            tokens += block.tokens
            yield key, tokens


class AutomaticCache:
    """OpenAI's cache before GPT-5.6: the longest prefix seen, from 1,024 tokens on, in steps of 128."""

    def __init__(self):
        self._used = {}

    def bill(self, call):
        text, key, read, now = call.text.encode(), hash(call.model), 0, time.time()
        for tokens in range(128, len(text) // 4 + 1, 128):
            key = hash((key, text[(tokens - 128) * 4 : tokens * 4]))
            if tokens >= 1024 and now < self._used.get(key, 0) + CACHE_SECONDS:
                read = tokens
            self._used[key] = now
        total = sum(block.tokens for block in call.blocks)
        return _usage(total, min(read, total))
