"""Figures in text, and whether one is a fair way to write a computed value."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

SCALES = {
    **dict.fromkeys(["k", "thousand"], 3),
    **dict.fromkeys(["m", "mn", "million"], 6),
    **dict.fromkeys(["b", "bn", "billion"], 9),
    **dict.fromkeys(["tn", "trillion"], 12),
    **dict.fromkeys(["%", "percent", "per cent", "percentage"], -2),
}
_GROUPED = r"[0-9]{1,3}(?:[,\u00a0\u202f][0-9]{3})+(?![0-9])"
_SCALE_WORD = r"thousand|million|billion|trillion|percent(?:age)?|per cent|[mbt]n|(?<!\s)[kmb]"
_SCALE = rf"(?:\s?(?P<scale>%|(?:{_SCALE_WORD})\b))?"


def _pattern(whole: str) -> re.Pattern[str]:
    number = rf"(?P<digits>(?:{whole})(?:\.[0-9]+)?|\.[0-9]+)(?P<power>e[-+]?[0-9]{{1,3}}\b)?"
    return re.compile(rf"(?P<minus>[-−])?[$€£¥]?(?P<minus_too>[-−])?{number}{_SCALE}", re.IGNORECASE)


FIGURE = _pattern(f"{_GROUPED}|[0-9]+")
UNGROUPED = _pattern("[0-9]+")  # Reads `100,200` as two figures.


class Figure(NamedTuple):
    """`value` keeps the digits that were written. `scale` is the power of ten that a word or % adds."""

    text: str
    value: Decimal
    scale: int

    @classmethod
    def of(cls, match: re.Match[str], *, signed: bool = True) -> "Figure":
        sign = "-" if signed and (match["minus"] or match["minus_too"]) else ""
        value = Decimal(sign + re.sub(r"[^0-9.]", "", match["digits"]) + (match["power"] or ""))
        return cls(match[0], value, SCALES.get((match["scale"] or "").lower(), 0))

    @property
    def decimals(self) -> int:
        return -int(self.value.as_tuple().exponent)

    def readings(self) -> Iterator[tuple[Decimal, Decimal]]:
        """Each value that it may stand for, with how far rounding could have moved it.

        `12%` stands for 0.12 or for 12, since the script may have multiplied already.
        """
        for power in {0, self.scale}:
            yield _shifted(self.value, power), Decimal(5).scaleb(power - self.decimals - 1)


def _shifted(value: Decimal, power: int) -> Decimal:
    return value.scaleb(power) if power else value  # Arithmetic would round an id of 30 digits.


def figures_in(text: str, pattern: re.Pattern[str] = FIGURE) -> list[Figure]:
    """Digits that end a word, as in Q3 or H2O, are part of a name. So is the hyphen in 2023-2024."""
    found = []
    for match in pattern.finditer(text):
        start, digits = match.start(), match.start("digits")
        if not (text[digits - 1 : digits].isalpha() and not _follows_currency_code(text, digits)):
            found.append(Figure.of(match, signed=not text[start - 1 : start].isalnum()))
    return found


def _follows_currency_code(text: str, position: int) -> bool:
    return text[max(0, position - 3) : position] in ("USD", "EUR", "GBP", "CHF", "JPY")


class Known:
    """The figures of some texts. It holds any rounding of one, with either sign: words often carry that."""

    def __init__(self, sources: Iterable[str]) -> None:
        figures = [
            each for source in sources for form in (FIGURE, UNGROUPED) for each in figures_in(source, form)
        ]
        self._values = sorted({value.copy_abs() for figure in figures for value, _ in figure.readings()})

    def __contains__(self, figure: Figure) -> bool:
        return any(self._is_near(value.copy_abs(), slack) for value, slack in figure.readings())

    def _is_near(self, value: Decimal, slack: Decimal) -> bool:
        above = bisect_left(self._values, value)
        return any(abs(each - value) <= slack for each in self._values[max(0, above - 1) : above + 1])


def unsupported(text: str, sources: Iterable[str]) -> list[str]:
    """The figures of `text` that are no rounding of any in `sources`."""
    known = Known(sources)
    return list(dict.fromkeys(figure.text for figure in figures_in(text) if figure not in known))
