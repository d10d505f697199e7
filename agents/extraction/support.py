"""Whether a value follows from the text that its quote was found at."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from agents.extraction import currencies, dates, figures
from agents.extraction.conventions import Conventions
from agents.extraction.locating import Found, fold

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")
ANY_CURRENCY = re.compile("[$£¥\u20a0-\u20bf]")
CLINGS_BEFORE = re.compile(r"(?:[A-Za-z\d][-/_@]?|\d[.,])\Z")
CLINGS_AFTER = re.compile(r"[-/_@]?[A-Za-z\d]|[.,]\d")
ALIKE = str.maketrans("−–—‐‑’‘", "-----''")


class Reading(NamedTuple):
    """Where the value is printed. `unsettled` names what would have to be known to be sure of it."""

    start: int
    end: int
    unsettled: str | None = None
    inferred: bool = False
    needs_label: bool = True


def readings(
    value: Any, found: Found, conventions: Conventions, beside: Collection[Any]
) -> Iterator[Reading]:
    """Each place in the quote that gives the value. `beside` are the values that share the quote."""
    if not isinstance(value, str):
        yield from _numbers(Decimal(str(value)), found, conventions, beside)
    elif value in currencies.codes():
        yield from _currencies(value, found, conventions)
    elif ISO_DATE.fullmatch(value):
        yield from _moments(value, found, conventions)
    else:
        yield from _texts(value, found)


def is_judgement(value: Any, choices: list[Any], found: Found) -> bool:
    """Whether no wording can prove it. A choice of currency or number is read, if the quote shows one."""
    if isinstance(value, bool) or value not in choices:
        return isinstance(value, bool)
    if value in currencies.codes():
        return not (ANY_CURRENCY.search(found.quote) or currencies.codes_in(found.quote))
    return isinstance(value, str) or not figures.FIGURE.search(found.quote)


def has_label(reading: Reading, found: Found) -> bool:
    words = (token.key for token in found.tokens if not reading.start <= token.start < reading.end)
    return any(word == "#" or (word.isalpha() and word.upper() not in currencies.codes()) for word in words)


def _settled(value: Any, choices: Mapping[str, Any], chosen: str | None, what: str) -> Iterator[str | None]:
    """Nothing if the value is not meant, None if it is, and `what` if it is one of several."""
    if value not in choices.values():
        return
    if len(set(choices.values())) == 1 or choices.get(chosen or "") == value:
        yield None
    elif chosen not in choices:
        yield what


def _numbers(
    value: Decimal, found: Found, conventions: Conventions, beside: Collection[Any]
) -> Iterator[Reading]:
    mark = conventions.decimal_mark()
    for figure in found.scan(figures.FIGURE):
        sizes = figures.readings(figure[0])
        if any(abs(value) / scale in sizes.values() for scale in (Decimal(1), *figures.SCALES.values())):
            for factor in figures.factors(figure):
                for unsettled in _settled(value / factor, sizes, mark, "decimal mark"):
                    yield Reading(*figure.span(), unsettled)
        elif " " in figure[0]:
            yield from _neighbours(value, figure, beside)


def _neighbours(value: Decimal, figure: re.Match[str], beside: Collection[Any]) -> Iterator[Reading]:
    """`2 150,00` is two figures only if both are taken, as a quantity and a price are."""
    taken = {Decimal(str(each)) for each in beside if type(each) in (int, float)}
    one, other = (set(figures.readings(each).values()) for each in figure[0].split(" ", 1))
    if len(one) == len(other) == 1 and one | other <= taken and value in one | other:
        yield Reading(*figure.span())


def _moments(value: str, found: Found, conventions: Conventions) -> Iterator[Reading]:
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return
    time, times = (moment.hour, moment.minute, moment.second), map(dates.time_of, found.scan(dates.TIME))
    if len(value) == len("YYYY-MM-DD") or time in times:
        yield from _days(moment.date(), found, conventions)


def _days(day: date, found: Found, conventions: Conventions) -> Iterator[Reading]:
    for printed in found.scan(dates.NUMERIC):
        choices, order = dates.numeric_readings(printed), conventions.date_order(dates.style(printed))
        if order != "ymd":
            choices.pop("ymd", None)
        for unsettled in _settled(day, choices, order, "order of day and month"):
            yield Reading(*printed.span(), unsettled)
    for pattern in dates.PLAIN:
        for printed in found.scan(pattern):
            if day in (days := dates.plain_readings(printed)):
                yield Reading(*printed.span(), "month's language" if len(days) > 1 else None)


def _currencies(code: str, found: Found, conventions: Conventions) -> Iterator[Reading]:
    for printed in found.scan(currencies.pattern(code)):
        is_shared = (sign := printed[0].casefold()) in currencies.SHARED
        meant = (currencies.dollar_named(printed) or conventions.currency(sign)) if is_shared else code
        unsettled = None if meant == code else f"currency of {printed[0]}"
        yield Reading(*printed.span(), unsettled, inferred=is_shared, needs_label=False)


def _texts(value: str, found: Found) -> Iterator[Reading]:
    """A name may be printed with no label. A code needs one, and must be whole and exact."""
    whole, has_digits = found.text.whole, any(each.isdigit() for each in value)
    is_code = (has_digits or "@" in value) and len(re.findall(r"(?<!\S)[^\W\d_]{2,}(?![\w@-])", value)) < 2
    for place in found.find(value):
        stretches = place.stretches
        start, end = stretches[0][0], stretches[-1][1]
        printed = " ".join(whole[slice(*each)] for each in stretches)
        if _joints(printed, is_code) != _joints(value, is_code):
            continue
        before, after = whole[max(start - 2, 0) : start], whole[end : end + 2]
        if (is_code or value[0].isdigit()) and CLINGS_BEFORE.search(before):
            continue
        if (is_code or value[-1].isdigit()) and CLINGS_AFTER.match(after):
            continue
        if is_code and re.search(r"\d \d+$", printed) and re.match(r" \d", after):
            continue  # It is printed in groups, and there are more.
        if _has_other_sign(value, place):
            continue
        yield Reading(start, end, needs_label=is_code and not re.search(r"@|[^\W\d_]{4}", value))


def _has_other_sign(value: str, place: Found) -> bool:
    """For an amount that is given as text. A dash before a plain number, as in `No:-17`, may be no sign."""
    given, printed = list(figures.FIGURE.finditer(value)), list(place.scan(figures.FIGURE))
    if not len(given) == len(printed) == 1:
        return False
    own = figures.signs(given[0])
    return (own == {-1} or not given[0][0].isdecimal()) and own.isdisjoint(figures.signs(printed[0]))


def _joints(text: str, is_code: bool) -> list[str]:
    """The punctuation that matters: all within a code, and elsewhere that between digits."""
    squeezed = "".join(fold(text).translate(ALIKE).split())
    if is_code:
        return re.findall(r"[^\W_](?:.*[^\W_])?", squeezed)
    return re.findall(r"\d[.,/:-]\d", fold(text).translate(ALIKE))
