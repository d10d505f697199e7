"""Figures in a model's prose, and whether one is a fair way to write a computed value."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

SCALES = {
    **dict.fromkeys(["k", "thousand"], 3),
    **dict.fromkeys(["m", "mn", "million"], 6),
    **dict.fromkeys(["b", "bn", "billion"], 9),
    **dict.fromkeys(["tn", "trillion"], 12),
    **dict.fromkeys(["%", "percent", "per cent", "percentage"], -2),
}
# What shows that values are given in a scale, in words or in a script.
UNITS = {
    -2: r"%|per ?cent|pct|(?:\* ?|mul\()100\b|\b100(?:\.0)? ?\*",
    3: "thousand",
    6: r"million|\b1e6\b",
    9: r"billion|\b1e9\b",
    12: "trillion",
}
CURRENCY_CODES = ("USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "CNY", "INR")
FILE_OR_COLUMN = re.compile(r".*\.[A-Za-z]\w{1,7}|[^\W\d_]+_\w+")
_GROUPED = r"[0-9]{1,3}(?:[,\u00a0\u202f][0-9]{3})+(?![0-9])"
_SCALE_WORD = r"thousand|million|billion|trillion|percent(?:age)?|per cent|[mbt]n|(?<!\s)[kmb]"
_SCALE = rf"(?:\s?(?P<scale>%|(?:{_SCALE_WORD})\b))?"


def _pattern(whole: str) -> re.Pattern[str]:
    number = rf"(?P<digits>(?:{whole})(?:\.[0-9]+)?|\.[0-9]+)(?P<power>e[-+]?[0-9]{{1,3}}\b)?"
    return re.compile(rf"(?P<minus>[-−–])?[$€£¥]?(?P<minus_too>[-−–])?{number}{_SCALE}", re.IGNORECASE)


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

    def readings(self, units: Collection[int]) -> Iterator[tuple[Decimal, Decimal]]:
        """Each value that it may stand for, with how far rounding could have moved it.

        `12%` stands for 0.12, and also for 12 if values may be in percent already, as `units` say.
        """
        for power in {0, self.scale} if self.scale in units else {self.scale}:
            yield _shifted(self.value, power), Decimal(5).scaleb(power - self.decimals - 1)


def _shifted(value: Decimal, power: int) -> Decimal:
    return value.scaleb(power) if power else value  # Arithmetic would round an id of 30 digits.


def figures_in(text: str, pattern: re.Pattern[str] = FIGURE) -> list[Figure]:
    """Digits that end a word, as in Q3 or H2O, are part of a name. So is the hyphen in 2023-2024."""
    text, found = plain(text), []
    for match in pattern.finditer(text):
        start, digits = match.start(), match.start("digits")
        if not text[digits - 1 : digits].isalpha() or text.endswith(CURRENCY_CODES, 0, digits):
            found.append(Figure.of(match, signed=not text[start - 1 : start].isalnum()))
    return found


def plain(words: str) -> str:
    """Figures as a reader sees them: in any script's digits, and with nothing invisible inside."""
    if words.isascii():
        return words
    words = "".join(each for each in words if unicodedata.category(each) != "Cf")
    words = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), words)
    return re.sub(r"(?<=[^\W\d\x00-\u052f])(?=[0-9])", " ", words)  # Some scripts put no space before one.


def units_in(texts: Iterable[str]) -> set[int]:
    told = "\n".join(texts).lower()
    return {scale for scale, name in UNITS.items() if re.search(name, told)}


class Known:
    """The figures of some texts. It holds any rounding of one, with either sign: words often carry that."""

    def __init__(self, sources: Iterable[str]) -> None:
        figures = [
            each for source in sources for form in (FIGURE, UNGROUPED) for each in figures_in(source, form)
        ]
        readings = (reading for figure in figures for reading in figure.readings(UNITS))
        self._values = sorted({value.copy_abs() for value, _ in readings})

    def holds(self, figure: Figure, units: Collection[int]) -> bool:
        return any(self._is_near(value.copy_abs(), slack) for value, slack in figure.readings(units))

    def _is_near(self, value: Decimal, slack: Decimal) -> bool:
        above = bisect_left(self._values, value)
        return any(abs(each - value) <= slack for each in self._values[max(0, above - 1) : above + 1])


def unsupported(text: str, sources: Sequence[str], scripts: Sequence[str] = ()) -> list[str]:
    """The figures that `text` claims and that are no rounding of any in `sources`.

    `scripts` give no figures, since anything can be typed into one, but they do give names and units.
    """
    places = [*sources, *scripts]
    known, units = Known(sources), units_in(places)
    text = re.sub(r"`([^`\n]+)`", lambda quoted: " " if is_name(quoted[1], places) else quoted[0], text)
    text = re.sub(r"(?m)^[ \t#]*[0-9]{1,2}[.)]\s", "", text)  # The numbers of a list's items.
    return list(dict.fromkeys(each.text for each in figures_in(text) if not known.holds(each, units)))


def is_name(quoted: str, places: Iterable[str]) -> bool:
    """Whether text in backticks is a name or a quotation from `places`, whose digits claim nothing."""
    if FILE_OR_COLUMN.fullmatch(quoted):
        return True
    return any(map(str.isalpha, quoted)) and any(quoted in place for place in places)
