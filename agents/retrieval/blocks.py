"""The block that holds one file's text in a prompt, and what text costs."""

import math
import re
import string

TAG = re.compile(r"<(?=\s*+/?\s*+file)", re.IGNORECASE)
UNSAFE_IN_NAME = re.compile(r'["<>\\\x00-\x1f\x7f-\x9f\u2028\u2029]')
LETTERS = (string.ascii_lowercase + " ").encode()
ASCII = bytes(range(128))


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
    return math.ceil((len(data) - len(dense)) * 0.27 + (len(dense) - foreign) * 0.9 + foreign * 0.5)
