"""Dates as they are printed, and the days that each could stand for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache

from babel import Locale

from agents.extraction.locating import fold

LANGUAGES = "en de de_AT fr es it pt nl sv da nb fi pl cs sk hu ro tr el ru uk id ca"
NAME = r"[^\W\d_]{3,}"
GAP = r"[\s.,/'’-]{0,4}"
DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|º|°)?"
YEAR = r"(?P<y>\d{4}|\d\d(?![.,:]\d))(?!\d)"
START, END = r"(?<!\d)(?<!\d[./-])", r"(?![./]?\d)"
NUMERIC = re.compile(rf"{START}(\d\d?) ?(?P<mark>[./-]) ?(\d\d?) ?(?P=mark) ?(?P<y>\d{{4}}|\d\d){END}")
PLAIN = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{START}(?P<y>\d{{4}}) ?[./年년-] ?(?P<m>\d\d?) ?[./月월-] ?(?P<d>\d\d?){END}",
        r"(?<!\d)(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)(?!\d)",
        rf"(?<!\d){DAY}{GAP}(?:(?:day )?of |de |d['’])?(?P<name>{NAME}){GAP}(?:del? )?{YEAR}",
        rf"(?<![^\W\d_])(?P<name>{NAME}){GAP}{DAY}(?!\d){GAP}{YEAR}",
        rf"(?<!\d)(?P<y>\d{{4}}){GAP}(?P<name>{NAME}){GAP}{DAY}(?!\d)",
    )
]
TIME = re.compile(r"(?<![\d:])(\d\d?)[:h](\d\d)(?::(\d\d))?(?: ?([ap])\.?m\b)?", re.IGNORECASE)


def numeric_readings(printed: re.Match[str]) -> dict[str, date]:
    """The day under each order that it can be read in: `dmy`, `mdy` and, with a short year, `ymd`."""
    first, _, second, last = printed.groups()
    orders = {"dmy": (last, second, first), "mdy": (last, first, second)}
    if len(first) == len(last):
        orders["ymd"] = first, second, last
    return {order: day for order, numbers in orders.items() for day in _day(*numbers)}


def plain_readings(printed: re.Match[str]) -> list[date]:
    parts = printed.groupdict()
    months = _months().get(fold(parts["name"]), ()) if "name" in parts else [parts["m"]]
    return [day for month in months for day in _day(parts["y"], month, parts["d"])]


def time_of(printed: re.Match[str]) -> tuple[int, int, int]:
    hour, half = int(printed[1]), (printed[4] or "").lower()
    return hour % 12 + 12 * (half == "p") if half else hour, int(printed[2]), int(printed[3] or 0)


def style(printed: re.Match[str]) -> str:
    return f"{printed['mark']}{len(printed['y'])}"


def orders_shown(text: str) -> dict[str, list[str]]:
    """For each style of date, the orders that some date of that style cannot do without."""
    shown: dict[str, set[str]] = defaultdict(set)
    for printed in NUMERIC.finditer(text):
        if len(orders := numeric_readings(printed).keys() - {"ymd"}) == 1:
            shown[style(printed)] |= orders
    return {each: sorted(orders) for each, orders in shown.items()}


def _day(year: str, month: str, day: str) -> Iterator[date]:
    century = 0 if len(year) > 2 else 2000 if int(year) < 69 else 1900
    with suppress(ValueError):
        yield date(century + int(year), int(month), int(day))


@cache
def _months() -> dict[str, set[str]]:
    months = defaultdict(set, sept={"9"}, mrz={"3"}, setiembre={"9"})
    for language in LANGUAGES.split():
        for forms in Locale.parse(language).months.values():
            for number, name in (*forms["wide"].items(), *forms["abbreviated"].items()):
                months[fold(name.split()[-1]).strip(".")].add(str(number))
    return dict(months)
