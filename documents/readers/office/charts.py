"""A chart's values as a table. office-oxide lists them without their gaps, which shifts them."""

import re

import pyarrow as pa
from lxml.etree import _Element as Element
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

from documents.content import Grid
from documents.readers.office.package import Package, attribute, reference, remove

STORED = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")


def take(package: Package, part: str) -> tuple[list[Grid], str]:
    """Take the charts out of a part, and give their tables and their text."""
    charts = package.related(part, "chart")
    grids, texts = [], []
    for anchor in package.tree(part).findall(".//{*}graphicData/{*}chart"):
        if reference(anchor) not in charts:
            continue
        chart = package.tree(charts[reference(anchor)])
        remove(anchor)
        title = _words(chart.find("{*}chart/{*}title"))
        axes = "; ".join(map(_words, chart.findall("{*}chart/{*}plotArea/*/{*}title")))
        texts.append(" ".join(filter(None, ["Chart:", title, axes and f"(axes: {axes})"])))
        for rows in _tables(chart):
            texts += [f"| {' | '.join(row)} |" for row in rows]
            grids.append(_grid(rows, f"Chart: {title}" if title else "Chart"))
    return grids, "\n".join(texts)


def _tables(chart: Element) -> list[list[list[str]]]:
    """One table for each set of categories: the series of a scatter chart each have their own."""
    from_1904 = attribute(chart.find("{*}date1904")) in ("1", "true")
    by_labels: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for number, series in enumerate(chart.iter("{*}ser"), 1):
        labels = _points(series, "cat", from_1904) or _points(series, "xVal", from_1904)
        name = _words(series.find("{*}tx")) or f"Series {number}"
        for kind, heading in (("val", name), ("yVal", name), ("bubbleSize", f"{name} size")):
            if values := _points(series, kind, from_1904):
                by_labels.setdefault(tuple(labels.items()), []).append((heading, values))
    tables = []
    for pairs, columns in by_labels.items():
        labels = dict(pairs)
        indexes = sorted({*labels, *(index for _, values in columns for index in values)})
        body = [
            [labels.get(at, str(at + 1)), *(values.get(at, "") for _, values in columns)] for at in indexes
        ]
        tables.append([["Category", *(heading for heading, _ in columns)], *body])
    return tables


def _points(series: Element, kind: str, from_1904: bool) -> dict[int, str]:
    source = series.find(f"{{*}}{kind}")
    if source is None:
        return {}
    levels = [_values(level) for level in source.findall(".//{*}lvl") or [source]]
    points = levels[0]
    for level in levels[1:]:  # An outer category is written once, at its first point.
        outer = ""
        for index in sorted(points):
            outer = level.get(index, outer)
            points[index] = f"{outer} {points[index]}".strip()
    if is_date_format(source.findtext(".//{*}formatCode")):
        epoch = CALENDAR_MAC_1904 if from_1904 else CALENDAR_WINDOWS_1900
        dates = {at: from_excel(float(text), epoch) for at, text in points.items() if STORED.fullmatch(text)}
        points |= {at: str(date).removesuffix(" 00:00:00") for at, date in dates.items()}
    return points


def _values(cache: Element) -> dict[int, str]:
    return {int(point.get("idx", 0)): point.findtext("{*}v") or "" for point in cache.iter("{*}pt")}


def _words(element: Element | None) -> str:
    if element is None:
        return ""
    paragraphs = ["".join(run.text or "" for run in each.iter("{*}t")) for each in element.iter("{*}p")]
    return " ".join(filter(None, [*paragraphs, *(value.text for value in element.iter("{*}v"))]))


def _grid(rows: list[list[str]], title: str) -> Grid:
    grid = Grid.from_rows(rows, title=title)
    grid.stored = [
        pa.chunked_array(
            [[row > 0 and column > 0 and bool(STORED.fullmatch(text)) for row, text in enumerate(texts)]]
        )
        for column, texts in enumerate(zip(*rows, strict=True))
    ]
    return grid
