"""The formats that change what a cell's number says: 0.25 shown as 25%, 1234 as 01234, and 5 as €5."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from documents.tables.numbers import unambiguous
from documents.tables.spellings import CURRENCY

BUILT_IN = {"9": "0%", "10": "0.00%"}
SIGNS = {"EUR": "€", "GBP": "£", "USD": "$", "US$": "$"}


@dataclass(frozen=True)
class Format:
    kind: Literal["percent", "code", "money"]
    text: str = ""  # A code's pattern, such as 000-00-0000, or a currency.

    def show(self, value: float) -> str | float:
        if self.kind == "percent":
            return _digits(value * 100) + "%"
        if self.kind == "money":
            return f"{self.text} {_digits(value)}"
        if value != int(value) or value < 0:
            return value
        places = self.text.count("0")
        digits = str(int(value)).zfill(places)
        return digits[:-places] + self.text.replace("0", "{}").format(*digits[-places:])


def parse(code: str) -> Format | None:
    """None for a format under which the stored number says it all."""
    code = code.split(";")[0]
    if "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code):
        return Format("percent")
    # In [$€-407] the sign is €; in [$-409] there is only a locale.
    shown = re.sub(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]', r"\1", code).strip()
    if currency := re.search(CURRENCY, shown):
        return money(currency[0])
    return Format("code", shown) if re.fullmatch("000+(?:-0+)*", shown) else None


def by_style(ids: Iterable[str], declared: dict[str, str]) -> dict[int, Format]:
    """The Excel styles that matter, by position, from each one's format id and the workbook's own codes."""
    codes = BUILT_IN | declared
    styles = {index: shown for index, key in enumerate(ids) if (shown := parse(codes.get(key, "")))}
    if len({shown for shown in styles.values() if shown.kind == "money"}) > 1:
        return styles
    return {index: shown for index, shown in styles.items() if shown.kind != "money"}


def money(currency: str) -> Format:
    return Format("money", SIGNS.get(currency, currency))


def _digits(value: float) -> str:
    return unambiguous(f"{value:.15g}")
