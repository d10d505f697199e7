"""Reads a provider's error response: wait and try again, or give up and say why."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

import httpx2

from llm.errors import BadKey, BadRequest, ModelError, NoCredit, PromptTooLong, Refused, UnknownModel

LONGEST_WAIT_SECONDS = 3600

# Servers agree on no code for these, and send them under several statuses.
NO_CREDIT = re.compile(r"insufficient_quota|credit balance|specified API usage limits|spend_limit", re.I)
TOO_LONG = re.compile(
    r"(prompt|input) is too long|context[ _](length|size|window|limit)"
    r"|maximum model length|request too large",
    re.I,
)
FILTERED = re.compile(r"content[ _](filter|policy)|invalid_prompt", re.I)
NO_IMAGES = re.compile(r"image input|multimodal", re.I)

SHORTEN = "Use fewer files, lower DATAMILL_CONTEXT_TOKENS, or give the model a larger context."


class Unavailable(Exception):
    """The model cannot answer now but may later. `seconds` is how long, if that is known."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


def explain(response: httpx2.Response, said: str, model: str, prefix: str) -> ModelError | Unavailable:
    """`said` is the response's text, fit to show. `prefix` starts the names of the provider's variables."""
    status, text = response.status_code, response.text
    detail = f"(HTTP {status}: {said})"
    if status in (401, 403):
        return BadKey(
            f"The key for {model} was not accepted {detail}. Check {prefix}_API_KEY and its rights."
        )
    if status == 402 or NO_CREDIT.search(text):
        return NoCredit(f"The account for {model} is out of credit {detail}. Add credit or raise its limit.")
    if status == 413 or TOO_LONG.search(text):
        return PromptTooLong(f"The prompt is too long for {model} {detail}. {SHORTEN}")
    if FILTERED.search(text):
        return Refused(f"A content filter stopped the call to {model} {detail}. Reword the request.")
    if not NO_IMAGES.search(text):
        if _may_pass(response):
            return Unavailable(f"{model} cannot answer just now {detail}.", retry_after(response.headers))
        if status in (404, 405) or response.is_redirect:
            return UnknownModel(f"{model} was not found {detail}. Check its name and {prefix}_BASE_URL.")
    return BadRequest(
        f"{model} rejected the request {detail}. Check that it is a chat model, or use another."
    )


def _may_pass(response: httpx2.Response) -> bool:
    """The rule that both SDKs follow."""
    if (advice := response.headers.get("x-should-retry")) in ("true", "false"):
        return bool(advice == "true")
    return response.status_code in (408, 409, 429) or response.status_code >= 500


def retry_after(headers: httpx2.Headers) -> float | None:
    """The wait that the server asks for, in milliseconds, seconds or as a date."""
    milliseconds, value = headers.get("retry-after-ms"), headers.get("retry-after", "")
    try:
        seconds = float(milliseconds) / 1000 if milliseconds else float(value)
    except ValueError:
        date = parsedate_tz(value)
        seconds = mktime_tz(date) - time.time() if date else 0
    return min(seconds, LONGEST_WAIT_SECONDS) if seconds > 0 else None
