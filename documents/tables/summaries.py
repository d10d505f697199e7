"""The rows that close a table without being sums: taxes under a total, and statistics."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from documents.tables.cells import Rows, array
from documents.tables.labels import BARE_TOTAL
from documents.tables.sheet import FEW, Sheet

STATISTICS: dict[str, Callable[[np.ndarray], float]] = {
    r"average|avg\.?|mean|durchschnitt|mittelwert|moyenne": np.mean,
    r"median": np.median,
    r"min\.?|minimum": np.min,
    r"max\.?|maximum": np.max,
    r"count|anzahl": len,
    r"std\.?( ?dev\.?)?|st ?dev|standard deviation": lambda values: np.std(values, ddof=1),
}
STATISTIC = re.compile(rf"(?i:{'|'.join(STATISTICS)}):?")
ADJUSTMENT = re.compile(
    r"(?i:(sales )?tax|vat|gst|mwst|ust|tva|btw|iva|discount|rabatt|shipping|versand|gross|brutto"
    r"|(amount|balance) (due|paid))\b[\d\W]*"
)
CLOSING = re.compile(f"{STATISTIC.pattern}|{ADJUSTMENT.pattern}|{BARE_TOTAL}")


def closing(sheet: Sheet, body: Rows, totals: Rows, numbers: list[pa.ChunkedArray]) -> Rows:
    """Positions in the body, as `totals` are."""
    labels: dict[int, str] = {}
    start = len(body)  # Of the rows from a total on.
    for at in range(len(body) - 1, max(len(body) - FEW, 1) - 1, -1):
        label = sheet.said(body[at])[0]
        if at in totals:
            start = at
        elif not CLOSING.fullmatch(label):
            break
        labels[at] = label
    # After one of several subtotals, `Tax` or `Shipping` may be an expense like any other.
    if (totals < start).any() and any(map(ADJUSTMENT.fullmatch, labels.values())):
        start = len(body)
    return np.array([*_statistics(labels, totals, numbers), *range(start, len(body))], np.intp)


def _statistics(labels: dict[int, str], totals: Rows, numbers: list[pa.ChunkedArray]) -> list[int]:
    """Max is also a name, and Average a grade, so it takes two such rows that the arithmetic bears out."""
    named = {at: label.rstrip(":") for at, label in labels.items() if STATISTIC.fullmatch(label)}
    if len(named) < 2:
        return []
    for column in numbers:
        values = array(column).astype(float)
        records = np.delete(values[: min(named)], totals[totals < min(named)])
        records = records[np.isfinite(records)]
        agreeing = sum(
            np.isclose(values[at], measure(records), rtol=0.01)
            for at, label in named.items()
            for pattern, measure in STATISTICS.items()
            if len(records) > 1 and re.fullmatch(pattern, label, re.IGNORECASE)
        )
        if agreeing > 1:
            return list(named)
    return []
