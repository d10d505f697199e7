"""Telling a loop's completion signal from a mere mention of it."""

from collections.abc import Sequence

DECORATION = " \t*_`#>\"'“”[]().!"
SENTENCE_ENDS = (".", "!", "?", "。")


def without_signal(output: str, signals: Sequence[str]) -> str | None:
    """The rest of an output whose first line or last sentence is a signal. None for any other output."""
    text = output.strip()
    first, _, rest = text.partition("\n")
    ending = text.rstrip(DECORATION)
    for signal in (each.strip(DECORATION) or each for each in signals):
        if ending[-len(signal) :].lower() == signal.lower():
            before = ending[: -len(signal)]
            gap = before[len(before.rstrip(DECORATION)) :]
            if (kept := before.removesuffix(gap))[-1:] in ("", "\n") or _ends_a_sentence(kept[-1], gap):
                return (kept + gap[: max(map(gap.rfind, SENTENCE_ENDS)) + 1]).rstrip()
        if first.strip(DECORATION + "\r").lower() == signal.lower():
            return rest.strip()
    return None


def _ends_a_sentence(last: str, gap: str) -> bool:
    """Neither "not... SIGNAL" nor "status.SIGNAL" does."""
    return " " in gap and ".." not in gap and any(mark in last + gap for mark in SENTENCE_ENDS)
