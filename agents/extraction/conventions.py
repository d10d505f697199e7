"""What a document's ambiguous figures, dates and currency signs mean: by itself first, then by locale."""

import re
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_territory_currencies
from pydantic import BaseModel

from agents.extraction import currencies, dates, figures

MAJORITY = 4  # A time such as 10.30 does not unsettle a page of amounts with commas.


class Conventions(BaseModel):
    """What the whole document shows. One that contradicts itself is not settled by the locale either."""

    marks: list[str] = []
    orders: dict[str, list[str]] = {}
    codes: list[str] = []
    locale: str | None = None

    @classmethod
    def of(cls, text: str, locale: str | None) -> "Conventions":
        counts = figures.marks_shown(text)
        marks = sorted(mark for mark, count in counts.items() if count * MAJORITY >= max(counts.values()))
        return cls(
            marks=marks, orders=dates.orders_shown(text), codes=currencies.codes_in(text), locale=locale
        )

    def decimal_mark(self) -> str | None:
        if not self.marks and self.locale:
            return get_decimal_symbol(locale_named(self.locale))
        return _only(self.marks)

    def date_order(self, style: str) -> str | None:
        usual = self._usual_order()
        if usual == "ymd" and style.endswith("2"):
            return usual
        # A short year may be a sort code or a version, so it says nothing about other styles.
        others = {order for each, orders in self.orders.items() if each.endswith("4") for order in orders}
        if shown := self.orders.get(style) or sorted(others):
            return _only(shown)
        # No country that writes a decimal comma and dots in its dates puts the month first.
        return "dmy" if style.startswith(".") and self.marks == [","] else usual

    def currency(self, sign: str) -> str | None:
        """The currency that a shared sign stands for."""
        territory = locale_named(self.locale).territory if self.locale else None
        for candidates in (self.codes, get_territory_currencies(territory) if territory else []):
            if using := [code for code in candidates if sign in currencies.spellings(code)]:
                return _only(using)
        return currencies.SHARED[sign]

    def _usual_order(self) -> str | None:
        if not self.locale:
            return None
        pattern = locale_named(self.locale).date_formats["short"].pattern
        return "".join(dict.fromkeys(re.findall("[dmy]", pattern.lower())))


@lru_cache(maxsize=256)
def locale_named(name: str) -> Locale:
    try:
        return Locale.parse(name.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise ValueError(f"The locale {name[:50]!r} is unknown. Name one like en_US or de-DE.") from None


def _only(choices: list[str]) -> str | None:
    return choices[0] if len(choices) == 1 else None
