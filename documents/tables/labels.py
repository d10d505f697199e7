"""The words that mark a total or a note."""

import re

from documents.tables.sheet import Sheet

_TOTALS = (
    r"(?:grand |sub[- ]?|sous-)?totals?|sum|summe|gesamt(?:summe|ergebnis|betrag)?|insgesamt|zwischensumme"
    r"|(?:sub|eind)?totaal|totale|totalt|total général|total general|suma|razem|итого|всего"
)
_ASIAN_TOTALS = "合计|总计|小计|合計|総計|小計|합계"
BARE_TOTAL = rf"(?i:{_TOTALS}|{_ASIAN_TOTALS}) ?[:*]?"
SUMMARY = r"(?i:average|avg\.?|mean|median|overall|all|durchschnitt|mittelwert|moyenne):?"
TOTAL = rf"(?i:(?:{_TOTALS})(?:[ :,(*].*)?|.* (?:{_TOTALS}):?|all .*|.*(?:{_ASIAN_TOTALS}))|{SUMMARY}"
NOTE = re.compile(
    r"(?i)[*†‡§©¹²³]|```|# |\(\w\) |\[\w\] |\d\) |\(?\d+ (rows?|records?)\b|page \d|end of "
    r"|(data )?(sources?|(foot)?notes?|nb|quelle|hinweis|anmerkung|stand|fuente|fonte|bron)\b ?\d* ?[:.]"
    r"|(report |last )?(generated|exported|printed|created|prepared|downloaded|updated|as of|copyright)\b"
)


def names_total(sheet: Sheet, row: int) -> bool:
    return any(re.fullmatch(TOTAL, cell) for cell in sheet.said(row))


def reads_as_note(text: str) -> bool:
    return bool(NOTE.match(text)) or len(text) > 150 or (text.endswith(".") and text.count(" ") >= 3)
