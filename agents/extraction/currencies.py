"""The ways in which a currency is printed."""

import re
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol, get_territory_currencies

# Signs that several currencies use, with the one that each stands for where nothing says otherwise.
SHARED = {"$": "USD", "£": "GBP", "¥": "JPY", "￥": "JPY", "kr": None, "rs": None}
DOLLARS = {code[:2]: code for code in ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "MXN")}
CODE = re.compile(r"(?<![^\W\d])[A-Z]{3}(?![^\W\d])")
MOST_HOMES = 3


@cache
def codes() -> dict[str, list[str]]:
    """Each currency that is in use, with the countries that use it."""
    homes: dict[str, list[str]] = {}
    for territory in sorted(get_global("territory_currencies")):
        for code in get_territory_currencies(territory):
            homes.setdefault(code, []).append(territory)
    return homes


def codes_in(text: str) -> list[str]:
    return sorted(codes().keys() & CODE.findall(text))


def dollar_named(sign: re.Match[str]) -> str | None:
    """By the country that stands apart before its sign, as in `CA $`."""
    country = re.search(r"\b([A-Z]{2}) \$$", sign.string[max(sign.start() - 4, 0) : sign.end()])
    return DOLLARS.get(country[1]) if country else None


@cache
def spellings(code: str) -> frozenset[str]:
    """Its code, and its signs and names in English and at home."""
    locales = [Locale("en"), Locale("en", "001")]
    for territory in sorted(codes()[code], key=lambda each: each != code[:2])[:MOST_HOMES]:
        with suppress(UnknownLocaleError, ValueError):
            locales.append(Locale.parse(f"und_{territory}"))
    signs = {get_currency_symbol(code, each).rstrip(".") for each in locales}
    names = {get_currency_name(code, count, each) for each in locales for count in (1, 2)}
    bare = {sign[-1] for sign in signs if sign[-1] in SHARED}
    short = {f"{code[:length]}{sign}" for sign in bare for length in (0, 1, 2)}
    return frozenset(each.casefold() for each in (code, *signs, *names, *short))


@cache
def pattern(code: str) -> re.Pattern[str]:
    """`CA$` is not `$`, so no letter may stand before it."""
    choices = "|".join(map(re.escape, sorted(spellings(code), key=lambda each: (-len(each), each))))
    return re.compile(rf"(?<![^\W\d])(?:{choices})(?![^\W\d])", re.IGNORECASE)
