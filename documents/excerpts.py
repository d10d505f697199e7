"""Shortening that always shows that it happened."""

from collections.abc import Sequence


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def first(lines: Sequence[str], count: int, length: int) -> list[str]:
    more = [f"… and {len(lines) - count} more"] if len(lines) > count else []
    return [clip(line, length) for line in lines[:count]] + more


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
