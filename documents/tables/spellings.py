"""How people write numbers, dates and gaps. Every pattern means the same to `re` and to Arrow's RE2."""

MISSING = (
    r"(?i:n/?a|n\.a\.?|n/d|n\.d\.|k\.a\.|nan|nat|null|none|nil|<na>|\\N|\?|:|\.{1,3}|…|\*{1,3}"
    r"|[$€£]? *[-–—]{1,3}(?: *€)?|#(?:n/a|nv|div/0!|value!|ref!|name\?|num!|null!|spill!|calc!|wert!))"
)
ACCOUNTING_ZERO = r"[$€£] *-|- *€"  # How the Accounting format shows 0.
# Spreadsheets write booleans in their own language.
TRUE = r"(?i:true)|WAHR|VRAI|VERDADERO|VERDADEIRO|WAAR|VERO"
BOOLEAN = rf"{TRUE}|(?i:false)|FALSCH|FAUX|FALSO|ONWAAR"

GAP = "[ \u00a0\u202f\u2009]"
SPACER = "[ \u00a0\u202f\u2009'’]"
MINUS = "-−–"
CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪₫฿￥円元]|USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|INR|BRL|MXN"
    r"|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD|HKD|KRW|AED|kr\.?|zł|Kč|Rs\.?"
)
SCALES = {
    **dict.fromkeys(["k", "K", "thousand", "Tsd."], 3),
    **dict.fromkeys(["m", "M", "MM", "mn", "million", "Million", "Mio.", "Mio"], 6),
    **dict.fromkeys(["B", "bn", "Bn", "billion", "Billion", "Mrd.", "Mrd"], 9),
    **dict.fromkeys(["T", "tn", "trillion", "Trillion"], 12),
}
SCALE = "|".join(sorted(SCALES, key=len, reverse=True)).replace(".", r"\.")
UNIT = r"%|‰|kg|mg|lbs?|oz|km|cm|mm|ml|kWh|MWh|kW|°[CF]|m²|km/h|mph|ms"
DIGITS = rf"(?:[0-9](?:[0-9.,]|{SPACER}[0-9])*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
NO_CENTS = r"([0-9][.,])[-–—]{1,2}"  # As in the German price 12,-.
_SIGN = rf"(?:[{MINUS}+(]{GAP}*)?"
FLAG = r"(?: ?[*†‡]{1,3})?"  # A reference to a footnote.
BEFORE = rf"{_SIGN}(?:(?:{CURRENCY}){GAP}*{_SIGN})?"
AFTER = rf"(?:{GAP}?(?:{SCALE}))?(?:{GAP}*\))?(?:{GAP}*(?:{CURRENCY}|{UNIT}))?(?:{GAP}*[{MINUS})])?{FLAG}"
INFINITY = r"[-+]?(?:inf|Inf|Infinity)"
# A second point or comma must start a group of three, or dotted dates would pass for numbers.
_BREAK = rf"(?:[.,]|{SPACER})"
_WHOLE = rf"(?:[0-9]{{1,3}}(?:{_BREAK}[0-9]{{2,3}})*{_BREAK}[0-9]{{3}}|[0-9]+)"
NUMBER = (
    rf"{BEFORE}(?:{_WHOLE}(?:[.,](?:[0-9]+|[-–—]{{1,2}}))?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?{AFTER}|{INFINITY}"
)

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio gen januari janeiro",
    "february feb februar février févr febrero febbraio februari fevereiro fev",
    "march mar märz mär mrz mars marzo maart mrt março",
    "april apr avril avr abril abr aprile",
    "may mai mayo maggio mag mei maio",
    "june jun juni juin junio giugno giu junho",
    "july jul juli juillet juil julio luglio lug julho",
    "august aug août agosto ago augustus",
    "september sep sept septembre septiembre settembre set setembro",
    "october oct oktober okt octobre octubre ottobre ott outubro out",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = r"[A-Za-z][A-Za-zäéûç]{2,9}\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:[0-9]{4}|[0-9]{2})"
DAY = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{4}年[0-9]{1,2}月[0-9]{1,2}日"
    rf"|[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/]{_YEAR}|[0-9]{{1,2}}\. ?[0-9]{{1,2}}\. ?[0-9]{{4}}"
    r"|[0-9]{2}\.[0-9]{2}\.[0-9]{2}"
    rf"|{_DAY}[-/ ]?(?:de |of )?{_MONTH},?[-/ ]?(?:de )?{_YEAR}|{_MONTH}[- ]{_DAY}(?:, ?|[- ]){_YEAR}"
    rf"|[0-9]{{4}}[- ]{_MONTH}[- ][0-9]{{1,2}}"
)
MOMENT = (
    rf"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{DAY})"
    r"(?:(?:T|,? +| at )(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?"
    rf"{GAP}?(?P<half>[AaPp]\.?[Mm]\.?)? ?(?P<zone>Z|UTC|GMT|[-+][0-9]{{2}}(?::?[0-9]{{2}})?)?)?"
)
