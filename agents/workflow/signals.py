"""Telling a loop's completion signal from a mere mention of it."""

import re
from collections.abc import Sequence

DECORATION = " \t\r\n*_`#>\"'“”[]().!"
# An ellipsis, as in "not... SIGNAL", ends no sentence.
BEFORE_THE_LAST_SENTENCE = re.compile(r""".*(?<!\.)[.!?。]["'”)*]{0,3}(?=\s)""", re.DOTALL)


def without_signal(output: str, signals: Sequence[str]) -> str | None:
    """The rest of an output that has a signal as a line, or as its last sentence. None for any other."""
    wanted, text = {_bare(signal) for signal in signals}, output.rstrip()
    lines = text.splitlines(keepends=True)
    others = [line for line in lines if _bare(line) not in wanted]
    if len(others) < len(lines):
        return "".join(others).lstrip("\r\n").rstrip()
    before = BEFORE_THE_LAST_SENTENCE.match(text)
    return before[0] if before and _bare(text[before.end() :]) in wanted else None


def _bare(text: str) -> str:
    return (text.strip(DECORATION) or text).casefold()
