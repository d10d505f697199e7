"""Whether a written answer says what the script declared, at the precision that was asked for."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from agents.declared import items_of, written
from agents.figures import FIGURE, UNGROUPED, Figure, figures_in, units_in
from datamill.models.results import Declared

COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
PLACES = {"cent": 2, "tenth": 1, "hundredth": 2, "thousandth": 3}
WHOLE_UNITS = "number|dollar|euro|pound|percent(?:age)?"
LOOSEST_ROUNDING = Decimal("0.005")  # Three significant digits, where the question names no precision.
FLOAT_NOISE = Decimal("1e-15")
SYNONYMS = {"true": ["yes"], "false": ["no"], "yes": ["true"], "no": ["false"]}
# What may stand between items. A hyphen may be a bullet or a table's rule, but not the minus of -1 or A-.
SEPARATORS = re.compile(r"""(?:[\s,;:|*•`'"()\[\]{}=]|\.(?![0-9])|(?<!\w)-+(?![0-9$€£¥.])|\band\b)*""")


def asked_decimals(wishes: str) -> int | None:
    """The decimal places that a question asks for. The last wish counts."""
    wish = (
        rf"\b(?P<count>[0-9]{{1,2}}|{'|'.join(COUNTS)})[- ]"
        r"(?:decimal|d\.?p\b|digits? after|places(?! (?:by|for|in|of|with)\b))"
        rf"|nearest (?P<place>{'|'.join(PLACES)})\b"
        rf"|(?:as|to|give) an? (?:integer|whole (?:{WHOLE_UNITS})\b)"
        rf"|nearest (?:integer|whole|{WHOLE_UNITS})\b"
    )
    for match in reversed(list(re.finditer(wish, wishes.lower()))):
        if count := match["count"]:
            return int(count) if count.isdigit() else COUNTS.index(count)
        return PLACES.get(match["place"], 0)
    return None


class Precision(NamedTuple):
    """The decimal places that were asked for, and the scales that a declared number may be in."""

    decimals: int | None
    units: set[int]

    def allows(self, figure: Figure, number: float) -> bool:
        exact = Decimal(repr(number))
        noise = abs(exact) * FLOAT_NOISE if isinstance(number, float) else 0
        for value, slack in figure.readings(self.units):
            if self.decimals is not None:
                # The places count in the figure as it is written, and in the declared number too.
                slack = slack.scaleb(min(0, figure.decimals - self.decimals))
                slack = min(slack, Decimal(5).scaleb(-self.decimals - 1))
            elif exact == exact.to_integral_value():
                slack = Decimal(0)
            elif figure.decimals < 2 or not value:
                slack = min(slack, abs(exact) * LOOSEST_ROUNDING)
            if abs(value - exact) <= slack + noise:
                return True
        return False


def agrees(answer: str, declared: Declared, wishes: str, workings: Sequence[str] = ()) -> bool:
    """`workings`, such as the script and its output, may show the unit of a number."""
    precision = Precision(asked_decimals(wishes), units_in([wishes, *workings]))
    if answer == written(declared, precision.decimals):
        return True
    value: Any = declared.value
    if declared.type == "number":
        given = {figure.value for figure in figures_in(wishes)}
        matches = {figure: precision.allows(figure, value) for figure in figures_in(answer)}
        # Another figure may stand beside it only if the question gave that one, such as a year.
        return any(matches.values()) and all(
            equal or figure.value in given for figure, equal in matches.items()
        )
    headings: list[list[str]] = [[], value["columns"]] if declared.type == "table" else [[]]
    return any(_lists(_folded(answer), [*heading, *items_of(declared)], precision) for heading in headings)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _lists(answer: str, items: list[Any], precision: Precision) -> bool:
    """Whether the answer is these items, in order, and nothing else."""
    ends = {0}
    for item in items:
        if item is not None:
            ends = {end for start in ends for end in _ends_of(item, answer, start, precision)}
    return any(SEPARATORS.fullmatch(answer, end) for end in ends)


def _ends_of(item: Any, answer: str, start: int, precision: Precision) -> list[int]:
    gap = SEPARATORS.match(answer, start)
    assert gap, "the pattern matches the empty text"
    if isinstance(item, int | float) and not isinstance(item, bool):
        matches = filter(None, (form.match(answer, gap.end()) for form in (FIGURE, UNGROUPED)))
        return [match.end() for match in matches if precision.allows(Figure.of(match), item)]
    word = _folded(str(item))
    # An item may itself begin with what looks like a separator.
    places = range(start, gap.end() + 1)
    spellings = [word, *SYNONYMS.get(word, [])]
    ends = [place + len(each) for place in places for each in spellings if answer.startswith(each, place)]
    return [end for end in ends if not (answer[end - 1 : end].isalnum() and answer[end : end + 1].isalnum())]
