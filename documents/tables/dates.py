"""Dates as people write them. A column holds few distinct days, so each is read only once."""

import contextlib
import re
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from documents.tables.matching import all_match, groups
from documents.tables.spellings import MOMENT, MONTHS
from documents.tables.verdict import Choices, Verdict

LAST_SHORT_YEAR = 49
SHORT_YEAR = re.compile(r"(?!.*[0-9]{4})")
IN_UTC = "converted to UTC"


def read_iso(cells: pa.ChunkedArray) -> Verdict | None:
    """The one spelling that Arrow reads by itself, many times faster than a pattern."""
    if not all_match(cells[:100], "[0-9]{4}-.*"):
        return None
    for kind in (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with contextlib.suppress(pa.ArrowInvalid):
            cells[:100].cast(kind)
            values = cells.cast(kind)
            if pc.min(pc.year(values)).as_py() >= 1:
                return Verdict(values, [IN_UTC] if getattr(kind, "tz", None) else [])
    return None


def read(cells: pa.ChunkedArray, choices: Choices) -> Verdict:
    """Every cell is null or fits `spellings.MOMENT`."""
    parts = groups(cells, MOMENT)
    spelled = pc.unique(parts["day"]).drop_null()
    verdict, days = _days(spelled.to_pylist(), choices)
    if days is None:
        return verdict
    if short := next(filter(SHORT_YEAR.match, spelled.to_pylist()), None):
        verdict.oddities.append(f"two-digit years ({short}) read as 1950 to 2049")
    verdict.values = pc.take(pa.array(days, pa.date32()), pc.index_in(parts["day"], spelled))
    return verdict if all_match(parts["hour"], "") else _with_times(verdict, parts)


def _days(texts: list[str], choices: Choices) -> tuple[Verdict, list[date | None] | None]:
    readings = {order: [_day(text, order) for text in texts] for order in (True, False)}
    orders = [order for order, days in readings.items() if all(days)]
    if not orders:
        odd = [[text for text, day in zip(texts, days, strict=True) if not day] for days in readings.values()]
        if impossible := set(odd[0]) & set(odd[1]):
            if choices.lenient and len(impossible) < len(texts):
                verdict, days = _days([text for text in texts if text not in impossible], choices)
                rest = iter(days or [])
                return verdict, days and [None if text in impossible else next(rest) for text in texts]
            reason = f"TEXT, as {min(impossible)!r} is no date: lenient=True makes such cells null"
            return Verdict(None, [reason], needs="lenient"), None
        return Verdict(None, [f"TEXT, as {odd[1][0]!r} is day first but {odd[0][0]!r} month first"]), None
    if choices.dayfirst is None and _may_start_with_year(texts):
        reason = f"TEXT, as {texts[0]!r} could start with the year: if not, pass dayfirst={orders[0]}"
        return Verdict(None, [reason], needs="dayfirst"), None
    if len(orders) == 1:
        return Verdict(None, proves=Choices(dayfirst=orders[0])), readings[orders[0]]
    example = next((text for text, a, b in zip(texts, *readings.values(), strict=True) if a != b), None)
    if example is None:
        return Verdict(None), readings[True]
    # Dates with dots are written day first wherever they are in use.
    order = True if choices.dayfirst is None and "." in example else choices.dayfirst
    if order is None:
        reason = f"TEXT, as {example!r} could be day or month first: pass dayfirst=True or dayfirst=False"
        return Verdict(None, [reason], needs="dayfirst", example=example), None
    return Verdict(None, assumed=True, example=example), readings[order]


def _may_start_with_year(texts: list[str]) -> bool:
    """With dashes it often does. With slashes or dots, only if the first part moves as little as years do."""
    if not all(re.fullmatch(r"\d\d[-/.]\d\d[-/.]\d\d", text) and _day("20" + text, True) for text in texts):
        return False
    firsts, lasts = {int(text[:2]) for text in texts}, {int(text[-2:]) for text in texts}
    steady = 12 < min(firsts) <= max(firsts) < 28 and max(firsts) - min(firsts) < len(firsts) < len(lasts)
    return steady or all("-" in text for text in texts)


def _day(text: str, dayfirst: bool) -> date | None:
    numbers = re.findall(r"[0-9]+", text)
    named = [MONTHS[word] for word in re.findall(r"[^\W\d]+", text.lower()) if word in MONTHS]
    if len(numbers) == 2 and named:
        numbers.insert(1, str(named[0]))
        dayfirst = True
    if len(numbers) != 3:
        return None
    if len(numbers[0]) == 4:
        year, month, day = map(int, numbers)
    else:
        day, month, year = map(int, numbers if dayfirst else (numbers[1], numbers[0], numbers[2]))
        if len(numbers[2]) == 2:
            year += 2000 if year <= LAST_SHORT_YEAR else 1900
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _with_times(verdict: Verdict, parts: dict[str, pa.ChunkedArray]) -> Verdict:
    zones = pc.unique(parts["zone"]).drop_null()
    zoned = any(zones.to_pylist())
    if zoned and "" in zones.to_pylist():
        return Verdict(None, ["TEXT, as only some of its times have a time zone"])
    hour, minute = _number(parts["hour"]), _number(parts["minute"])
    half = pc.ascii_lower(pc.utf8_slice_codeunits(parts["half"], 0, 1))
    hour = pc.if_else(pc.and_(pc.equal(half, "a"), pc.equal(hour, 12)), 0.0, hour)
    hour = pc.if_else(pc.and_(pc.equal(half, "p"), pc.less(hour, 12)), pc.add(hour, 12), hour)
    if pc.max(hour).as_py() > 24:
        return Verdict(None, ["TEXT, as it has hours past 24"])
    offsets = pc.take(
        pa.array([_minutes(zone) for zone in zones.to_pylist()]), pc.index_in(parts["zone"], zones)
    )
    minutes = pc.subtract(pc.add(pc.multiply(hour, 60), minute), offsets)
    seconds = pc.add(pc.multiply(minutes, 60), _number(parts["second"]))
    since_midnight = pc.round(pc.multiply(seconds, 1e6)).cast(pa.int64()).cast(pa.duration("us"))
    assert verdict.values is not None
    verdict.values = pc.add(verdict.values.cast(pa.timestamp("us")), since_midnight)
    if zoned:
        verdict.values = verdict.values.cast(pa.timestamp("us", "UTC"))
        verdict.oddities.append(IN_UTC)
    return verdict


def _number(digits: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring(pc.utf8_lpad(digits, 1, "0"), ",", ".").cast(pa.float64())


def _minutes(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (int(digits[:2]) * 60 + int(digits[2:])) * (-1 if zone.startswith("-") else 1)
