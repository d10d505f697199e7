"""The block that holds one file's text in a prompt, and what text costs."""

import math
import re
import string
from bisect import bisect_right
from collections.abc import Callable, Sequence

TAG = re.compile(r"<(?=\s*+/?\s*+file)", re.IGNORECASE)
UNSAFE_IN_NAME = re.compile(r'["<>\\\x00-\x1f\x7f-\x9f\u2028\u2029]')
PLAIN_NAME = re.compile(r"[\w.-]+(?: [\w.-]+)*")
LETTERS = (string.ascii_lowercase + " ").encode()
ASCII = bytes(range(128))
LETTER_TOKENS = 0.27  # No character costs less.


def block(name: str, text: str) -> str:
    """Escapes are Python's, so that a name or a column copied into a script is still the right one."""
    safe_name = UNSAFE_IN_NAME.sub(lambda match: f"\\u{ord(match[0]):04x}", name)
    safe_text = TAG.sub(r"\\u003c", text)
    return f'<file name="{safe_name}">\n{safe_text}\n</file>\n'


def cost(text: str) -> int:
    """Tokens, on the high side: digits, capitals and signs take far more of them than prose does."""
    data = text.encode(errors="replace")
    dense = data.translate(None, LETTERS)
    foreign = len(dense.translate(None, ASCII))
    return math.ceil((len(data) - len(dense)) * LETTER_TOKENS + len(dense) - foreign * 0.5)


def shortened(write: Callable[[int], str], count: int, tokens: int) -> str:
    """What `write` makes of as many of `count` items as `tokens` pay for. Empty if it cannot fit at all."""
    if count <= tokens and cost(complete := write(count)) <= tokens:
        return complete
    too_many = bisect_right(range(min(count, tokens)), tokens, key=lambda kept: cost(write(kept)))
    return write(too_many - 1) if too_many else ""


def listing(names: Sequence[str], count: int, remark: Callable[[str], str] = lambda _: "") -> str:
    """The first `count` names, each folder once, and how many more there are."""
    folders: dict[str, list[str]] = {}
    for name in names[:count]:
        folder, slash, base = name.rpartition("/")
        entry = base if PLAIN_NAME.fullmatch(base) else repr(base)
        folders.setdefault(folder + slash, []).append(entry + remark(name))
    parts = [
        (f"under {folder!r}: " if folder else "") + ", ".join(folders[folder]) for folder in sorted(folders)
    ]
    return "; ".join([*parts, f"… and {len(names) - count} more"] if len(names) > count else parts)
