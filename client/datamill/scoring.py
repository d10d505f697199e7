"""Whether an answer is the known one."""

import math
import re
import unicodedata
from difflib import SequenceMatcher
from typing import Any, Literal

AnswerType = Literal[
    "numeric_exact", "numeric_approximate", "string_exact", "string_approximate", "list_exact"
]

NUMBER = re.compile(r"[-−]?[$€£]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?")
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
            slack = APPROXIMATE if tolerance is None and kind == "numeric_approximate" else tolerance or 1e-12
            return len(given) == len(wanted) == 1 and abs(given[0] - wanted[0]) <= slack * abs(wanted[0])
        case "list_exact":
            items = ", ".join(map(str, expected)) if isinstance(expected, list) else str(expected)
            return _items(answer) == _items(items)
        case "string_approximate":
            one, other = (re.sub(r"\W", "", _plain(each)) for each in (answer, str(expected)))
            same_digits = re.findall(r"\d+", one) == re.findall(r"\d+", other)
            return same_digits and SequenceMatcher(None, one, other).ratio() >= ALIKE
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
        return math.isclose(data, _numbers(str(expected))[0], rel_tol=1e-12)
    return (
        _plain(data) == _plain(str(expected))
        if isinstance(data, str) and expected is not None
        else data == expected
    )


def _numbers(text: str) -> list[float]:
    return [float(re.sub("[$€£,]", "", each).replace("−", "-")) for each in NUMBER.findall(text)]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(" .\"'")


def _items(text: str) -> list[str]:
    items = (_plain(item) for item in re.split(r"[,;\n]", text.strip().strip("[]")))
    return sorted(repr(_numbers(item)[0]) if NUMBER.fullmatch(item) else item for item in items if item)
