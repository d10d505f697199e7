"""Figures as they are printed, and the numbers that each could stand for."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from agents.extraction.locating import SIGNS

SPACES = " \xa0\u202f\u2009"
FIGURE = re.compile(
    rf"(?<![\d.,])\d{{1,3}}(?:[{SPACES}]\d{{3}}(?!\d))+(?:[.,]\d+)?(?![.,]?\d)"
    r"|(?:(?<![\w.,])\.)?\d+(?:[.,'’]\d+)*"
)
GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")  # The last is India's.
DASH = "[-−–‐‑]"
UNIT = rf"(?:[A-Z]{{0,2}}[{SIGNS}]|[A-Z]{{3}})"
MINUS_BEFORE = re.compile(rf"(?:(?<![\w.,-])|(?<=[A-Z]{{3}} )){DASH}(?:{UNIT} ?)?$")
MINUS_AFTER = re.compile(rf"(?: ?{UNIT})?{DASH}(?![\w-])")
LONE_DASH = re.compile(rf"(?:^|\s\s|[:|\t] ?|[{SIGNS}] ?){DASH} (?:{UNIT} ?)?$")
LOOSE_DASH = re.compile(rf"{DASH} *(?:{UNIT} ?)?$")
OPENED = re.compile(rf"(?P<alone>^|\s\s|[:|\t] ?|[{SIGNS}] ?)?\((?:{UNIT} ?)?$")
CLOSED = re.compile(r"(?: ?(?:[A-Z]{3}|[^\w\s%]))?\)")
CREDIT = re.compile(r" ?(?:CR|DR|Cr|Dr|S|H)\b")
CODE_BEFORE = re.compile(r"(?:[A-Za-z][-_/]?|\d[/:-]|\^)$")
UNIT_BEFORE = re.compile(r"(?:\b[A-Z]{3}-?|\b(?:x|R|Rs|Rp|RM|kr))$")
SCALES = {
    "%": Decimal("0.01"),
    "thousand": Decimal(1000),
    "million": Decimal(10**6),
    "billion": Decimal(10**9),
}
SCALE = re.compile(r"\s?(%|(?:thousand|[mb]illion)\b)")
MOST_DIGITS = 40


def readings(figure: str) -> dict[str, Decimal]:
    """Its size under each decimal mark that it can be read with."""
    found = {}
    for mark, other in (".,", ",.") if len(figure) <= MOST_DIGITS else ():
        whole, _, fraction = figure.partition(mark)
        whole = re.sub(f"[{other}'’{SPACES}]", "_", whole)
        if GROUPED.fullmatch(whole) and (fraction.isdecimal() or not fraction):
            found[mark] = Decimal(f"{whole.replace('_', '') or 0}.{fraction or 0}")
    return found


def factors(figure: re.Match[str]) -> set[Decimal]:
    """What its surroundings let it be multiplied by: a sign, and a scale. Nothing in a code."""
    before, after = _surroundings(figure)
    is_year = re.fullmatch(r"(19|20)\d\d", figure[0])
    in_code = (CODE_BEFORE.search(before) and not UNIT_BEFORE.search(before)) or re.match(r"[/:-]\d", after)
    if in_code and not is_year and figure[0].isdecimal():
        return set()
    scales = [Decimal(1), SCALES[named[1]]] if (named := SCALE.match(after)) else [Decimal(1)]
    return {sign * scale for sign in signs(figure) for scale in scales}


def signs(figure: re.Match[str]) -> set[int]:
    before, after = _surroundings(figure)
    if MINUS_BEFORE.search(before) or MINUS_AFTER.match(after) or LONE_DASH.search(before):
        return {-1}
    if (opened := OPENED.search(before)) and CLOSED.match(after):
        # Accounts bracket a loss in a cell of its own, and prose brackets anything.
        return {1, -1} if opened["alone"] is None else {-1}
    return {1, -1} if LOOSE_DASH.search(before) or CREDIT.match(after) else {1}


def _surroundings(figure: re.Match[str]) -> tuple[str, str]:
    text, (start, end) = figure.string, figure.span()
    return text[max(start - 12, 0) : start].rpartition("\n")[2], text[end : end + 12]


def marks_shown(text: str) -> Counter[str]:
    """How many figures show each decimal mark. `2.2` does not count, as it may be a version or a section."""
    return Counter(_marks(text))


def _marks(text: str) -> Iterator[str]:
    for figure in FIGURE.findall(text):
        if re.search(r"[.,]\d\d$|[.,].*[.,]|^0[.,]\d{3}", figure) and len(marks := readings(figure)) == 1:
            yield from marks
