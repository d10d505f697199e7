"""What can be said about a prompt's tokens without the model's tokenizer."""

from llm.messages import Prompt

BYTES_PER_TOKEN = 3  # Tables of figures take more tokens than prose does.
TOKENS_PER_CHART = 1000
FRAMING_TOKENS = 500  # Role markers, a server's own preamble, and our note on images left out.


def text_tokens(*texts: str) -> int:
    return _size(*texts) // BYTES_PER_TOKEN


def likely_tokens(prompt: Prompt) -> int:
    return text_tokens(*prompt.texts) + TOKENS_PER_CHART * len(prompt.images)


def most_tokens(prompt: Prompt, per_image: int) -> int:
    """A token is at least a byte. Digits and commas come close to that, so no smaller bound is safe."""
    return _size(*prompt.texts) + per_image * len(prompt.images) + FRAMING_TOKENS


def was_cut(prompt: Prompt, counted: int) -> bool:
    """Whether a server counted clearly fewer tokens than there are words, as after dropping some silently."""
    # No context is smaller than this, and some proxies report a token count that stands for "unknown".
    if counted < 1000 or _size(*prompt.texts) < 5 * counted:
        return False
    return sum(len(text.split()) for text in prompt.texts) > 1.25 * counted


def _size(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts)
