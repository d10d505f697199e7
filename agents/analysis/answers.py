"""Whether a written answer says what the script declared, at the precision that was asked for."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from agents.analysis.figures import FIGURE, UNGROUPED, Figure, figures_in
from agents.clipping import as_json
from datamill.models.results import Declared

COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
PLACES = {"cent": 2, "tenth": 1, "hundredth": 2, "thousandth": 3}
LOOSEST_ROUNDING = Decimal("0.005")  # Three significant digits, where the question names no precision.
FLOAT_NOISE = Decimal("1e-15")
SYNONYMS = {"true": ["yes"], "false": ["no"], "yes": ["true"], "no": ["false"]}
# What may stand between items. A hyphen counts as a bullet or a table's rule, but not as a minus sign.
SEPARATORS = re.compile(r"""(?:[\s,;:|*•`'"()\[\]{}=]|\.(?![0-9])|-+(?![0-9$€£¥.])|\band\b)*""")


def asked_decimals(wishes: str) -> int | None:
    """The decimal places that a question asks for. The last wish counts."""
    wish = (
        rf"\b(?P<count>[0-9]{{1,2}}|{'|'.join(COUNTS)})[- ]"
        r"(?:decimal|d\.?p\b|digits? after|places(?! (?:by|for|in|of|with)\b))"
        rf"|nearest (?P<place>{'|'.join(PLACES)})\b"
        r"|(?:nearest|as an?|to an?|give an?) (?:integer|whole)|nearest (?:dollar|euro|pound|percent)\b"
    )
    for match in reversed(list(re.finditer(wish, wishes.lower()))):
        if count := match["count"]:
            return int(count) if count.isdigit() else COUNTS.index(count)
        return PLACES.get(match["place"], 0)
    return None


def items_of(declared: Declared) -> list[Any]:
    value: Any = declared.value
    return _flat(value["rows"] if declared.type == "table" else value)


def _flat(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.items())
    return [item for each in value for item in _flat(each)] if isinstance(value, list | tuple) else [value]


def written(declared: Declared, decimals: int | None) -> str:
    """The declared result as an answer, with no model's hand in it."""

    def spelt(item: Any) -> str:
        if isinstance(item, float):
            return f"{item:.15g}" if decimals is None else f"{item:.{decimals}f}"
        return item if isinstance(item, str) else "" if item is None else as_json(item)

    def line(row: list[Any]) -> str:
        return "| " + " | ".join(spelt(cell).replace("|", r"\|").replace("\n", " ") for cell in row) + " |"

    value: Any = declared.value
    if declared.type == "table":
        return "\n".join(map(line, [value["columns"], ["---"] * len(value["columns"]), *value["rows"]]))
    return ", ".join(map(spelt, value)) if declared.type == "list" else spelt(value)


def agrees(answer: str, declared: Declared, wishes: str) -> bool:
    decimals = asked_decimals(wishes)
    if answer == written(declared, decimals):
        return True
    if declared.type == "number":
        given = {figure.value for figure in figures_in(wishes)}
        matches = {figure: _equal(figure, declared.value, decimals) for figure in figures_in(answer)}
        # Another figure may stand beside it only if the question gave that one, such as a year.
        return any(matches.values()) and all(
            equal or figure.value in given for figure, equal in matches.items()
        )
    value: Any = declared.value
    headings: list[list[str]] = [[], value["columns"]] if declared.type == "table" else [[]]
    return any(_lists(_plain(answer), [*heading, *items_of(declared)], decimals) for heading in headings)


def _equal(figure: Figure, number: Any, decimals: int | None) -> bool:
    exact = Decimal(repr(number))
    noise = abs(exact) * FLOAT_NOISE if isinstance(number, float) else 0
    for value, slack in figure.readings():
        if decimals is not None:
            slack = slack.scaleb(min(0, figure.decimals - decimals))
        elif exact == exact.to_integral_value():
            slack = Decimal(0)
        elif figure.decimals < 2 or not value:
            slack = min(slack, abs(exact) * LOOSEST_ROUNDING)
        if abs(value - exact) <= slack + noise:
            return True
    return False


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _lists(answer: str, items: list[Any], decimals: int | None) -> bool:
    """Whether the answer is these items, in order, and nothing else."""
    ends = {0}
    for item in items:
        if item is not None:
            ends = {end for start in ends for end in _ends_of(item, answer, start, decimals)}
    return any(SEPARATORS.fullmatch(answer, end) for end in ends)


def _ends_of(item: Any, answer: str, start: int, decimals: int | None) -> list[int]:
    gap = SEPARATORS.match(answer, start)
    assert gap, "the pattern matches the empty text"
    if isinstance(item, int | float) and not isinstance(item, bool):
        matches = filter(None, (form.match(answer, gap.end()) for form in (FIGURE, UNGROUPED)))
        return [match.end() for match in matches if _equal(Figure.of(match), item, decimals)]
    word = _plain(str(item))
    # An item may itself begin with what looks like a separator.
    places = range(start, gap.end() + 1)
    spellings = [word, *SYNONYMS.get(word, [])]
    ends = [place + len(each) for place in places for each in spellings if answer.startswith(each, place)]
    return [end for end in ends if not (answer[end - 1 : end].isalnum() and answer[end : end + 1].isalnum())]
