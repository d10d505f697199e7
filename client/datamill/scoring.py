"""Whether an answer is the known one."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any, Literal

AnswerType = Literal[
    "numeric_exact", "numeric_approximate", "string_exact", "string_approximate", "list_exact"
]

NUMBER = re.compile(
    r"(?P<figure>[-−]?[$€£]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d{1,3})?)"
    r"(?: ?%| ?(?P<scale>thousand|million|billion|trillion)\b)?",
    re.IGNORECASE,
)
SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
TRUTHS = {"yes": "true", "no": "false"}
APPROXIMATE = 0.01
ALIKE = 0.9


def answer_type_of(expected: Any) -> AnswerType:
    if isinstance(expected, list):
        return "list_exact"
    if NUMBER.fullmatch(str(expected).strip()):
        return "numeric_exact"
    items = str(expected).split(",")
    return "list_exact" if all(NUMBER.fullmatch(item.strip()) for item in items) else "string_exact"


def is_correct(answer: str, expected: Any, kind: AnswerType, tolerance: float | None = None) -> bool:
    """`tolerance` is relative. A list's order does not count."""
    match kind:
        case "numeric_exact" | "numeric_approximate":
            given, wanted = _numbers(answer), _numbers(str(expected))
            slack = APPROXIMATE if tolerance is None and kind == "numeric_approximate" else tolerance or 0
            return len(given) == len(wanted) == 1 and _is_near(given[0], wanted[0], slack)
        case "list_exact":
            known = _items(", ".join(map(str, expected)) if isinstance(expected, list) else str(expected))
            rows = answer.strip().split("\n")
            listed = "\n".join(row.strip("| ") for row in rows[2:]) if answer.startswith("|") else answer
            # `1,200` is one number or two, and the known answer says which.
            return known in (_items(listed), _items(listed.replace(",", ", ")))
        case "string_approximate":
            one, other = (re.sub(r"\W", "", _plain(each)) for each in (answer, str(expected)))
            same_figures = _numbers(answer) == _numbers(str(expected))
            return same_figures and SequenceMatcher(None, one, other).ratio() >= ALIKE
    return _plain(answer) == _plain(str(expected))


def has_fields(data: Any, expected: Any) -> bool:
    """Fields that are not expected are not scored."""
    if isinstance(expected, dict):
        return isinstance(data, dict) and all(
            has_fields(data.get(key), each) for key, each in expected.items()
        )
    if isinstance(expected, list):
        return isinstance(data, list) and len(data) == len(expected) and all(map(has_fields, data, expected))
    if type(data) in (int, float) and NUMBER.fullmatch(str(expected)):
        return _is_near(Decimal(str(data)), _numbers(str(expected))[0], 0)
    return (
        _plain(data) == _plain(str(expected))
        if isinstance(data, str) and expected is not None
        else data == expected
    )


def _is_near(given: Decimal, wanted: Decimal, slack: float) -> bool:
    """A fraction may carry the last digits of binary arithmetic. A whole number, such as an id, may not."""
    noise = 0 if given == given.to_integral() and wanted == wanted.to_integral() else 1e-14
    return abs(given - wanted) <= Decimal(str(slack + noise)) * abs(wanted)


def _numbers(text: str) -> list[Decimal]:
    return [
        Decimal(re.sub("[$€£,]", "", each["figure"]).replace("−", "-")).scaleb(
            SCALES.get((each["scale"] or "").lower(), 0)
        )
        for each in NUMBER.finditer(text)
    ]


def _plain(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(" .\"'")
    return TRUTHS.get(plain, plain)


def _items(text: str) -> Counter[Decimal | str]:
    parts = re.split(r"(?<!\d),|,(?!\d{3}(?!\d))|[;\n]|\band\b", text.strip().strip("[]"))
    items = (_plain(re.sub(r"^\s*[-*•] ", "", part)) for part in parts)
    return Counter(_numbers(item)[0] if NUMBER.fullmatch(item) else item for item in items if item)
