"""Total rows. A label is not proof (Total is also a company), so the arithmetic has the last word."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from documents.tables import summaries
from documents.tables.cells import EMPTY, LARGE, SLICE, TEXT, Mask, Rows, array, joined, pick, where
from documents.tables.labels import BARE_TOTAL, SUMMARY, TOTAL
from documents.tables.matching import matches
from documents.tables.sheet import Sheet

FOOTER_ROWS = 8
Floats = NDArray[np.float64]


@dataclass
class Totals:
    rows: Rows  # Positions in the body, as are the doubtful ones.
    doubtful: Rows


def find(sheet: Sheet, body: Rows, numbers: list[pa.ChunkedArray]) -> Totals:
    """`numbers` are the body's columns of numbers."""
    none = np.zeros(0, np.intp)
    if len(body) < 2:
        return Totals(none, none)
    labels = _labels(sheet, body)
    at = np.array(sorted(labels), np.intp)
    texts = pa.chunked_array([[labels[row] for row in at]], pa.string())
    bare, summary = matches(texts, BARE_TOTAL), matches(texts, SUMMARY)
    adds_up, plausible = _arithmetic(numbers, at, bare) if len(at) else (bare, bare)
    # Labelled rows at the very end, which look unlike the records or exceed them all.
    closing = (at - np.arange(len(at)) == len(body) - len(at)) & (len(at) < len(body))
    detached = _detached(sheet, body, at, closing)
    totals = adds_up | (closing & (detached | (bare & plausible)))
    totals |= closing & summary & totals[closing].any()
    totals = _alike(texts, totals, closing)
    rows, doubtful = at[totals], at[~totals & (bare | (closing & (summary | (plausible & bool(numbers)))))]
    rows = np.union1d(rows, _footer(sheet, body, at[bare]))
    rows = np.union1d(rows, summaries.closing(sheet, body, rows, numbers))
    if not len(rows):
        rows, unsure = _unlabelled(sheet, body, numbers)
        doubtful = np.union1d(doubtful, unsure)
    return Totals(rows, np.setdiff1d(doubtful, rows))


def _labels(sheet: Sheet, body: Rows) -> dict[int, str]:
    """Each row's first cell that names a total."""
    passes = _words(sheet, body)
    if len(body) < LARGE and (short := list(passes)):
        passes = iter([(np.concatenate([at for at, _ in short]), joined([words for _, words in short]))])
    labels: dict[int, str] = {}
    for at, words in passes:
        found = matches(words, TOTAL)
        for position, label in zip(at[found].tolist(), where(words, found).to_pylist(), strict=True):
            labels.setdefault(position, label)
    return labels


def _words(sheet: Sheet, body: Rows) -> Iterator[tuple[Rows, pa.ChunkedArray]]:
    """The cells of text and their positions in the body, a slice of a column at a time."""
    for column, cells in enumerate(sheet.columns):
        for start in range(0, len(body), SLICE):
            at = start + np.flatnonzero(sheet.kinds[:, column][body[start : start + SLICE]] == TEXT)
            if len(at):
                yield at, pick(cells, body[at])


def _close(values: Floats, sums: Floats, count: NDArray[np.intp] | int) -> Mask:
    """Equal, but for what rounding each part can add up to."""
    whole = values == np.round(values)
    slack = np.minimum(np.abs(values) * 0.002, np.where(whole, 0.5, 0.05) * count)
    return np.asarray((np.abs(values - sums) <= slack + np.abs(values) * 1e-9) & (values != 0))


def _arithmetic(numbers: list[pa.ChunkedArray], at: Rows, bare: Mask) -> tuple[Mask, Mask]:
    """Which of the labelled rows sum other rows, and which at least are of a size that a total could be."""
    agree, exceed, present = (np.zeros(len(at), int) for _ in range(3))
    for column in numbers:
        values = np.nan_to_num(array(column).astype(float), posinf=0, neginf=0)
        claimed = values[at]
        values[at] = 0
        running = np.cumsum(values)
        edges = np.concatenate([[0], running[at], running[-1:]])
        sizes = np.diff(np.concatenate([[-1], at, [len(values)]])) - 1
        others = len(values) - len(at)
        options = [
            (np.diff(edges)[:-1], sizes[:-1]),  # The rows since the last total.
            (np.diff(edges)[1:], sizes[1:]),  # The rows up to the next one.
            (running[at], at - np.arange(len(at))),
            (np.full(len(at), running[-1]), np.full(len(at), others)),
        ]
        agree += np.any([_close(claimed, sums, size) & (size >= 2 - bare) for sums, size in options], axis=0)
        # A total of rates is an average, so it lies among them.
        rest = np.delete(values, at)
        among = (rest != np.round(rest)).any() and (claimed > rest.min()) & (claimed < rest.max())
        exceed += (np.abs(claimed) >= np.abs(values).max()) | among
        present += claimed != 0
    return (agree > 0) & (bare | (agree * 2 >= present)), (exceed > 0) | (present == 0)


def _detached(sheet: Sheet, body: Rows, at: Rows, closing: Mask) -> Mask:
    """Closing rows that follow a blank one, lack what every record has, or put a word among figures."""
    detached = np.zeros(len(at), bool)
    if closing.any():
        start = at[closing][0]
        records = body[max(0, start - 1000) : start]
        always, figures = (sheet.kinds[records] != EMPTY).all(axis=0), sheet.figure_columns(records)
        kinds = sheet.kinds[body[at[closing]]]
        spaced = body[start] - body[start - 1] > 1 and not (np.diff(records[-3:]) > 1).any()
        unlike = ((kinds == EMPTY) & always & ~figures) | ((kinds == TEXT) & figures)
        detached[closing] = spaced | unlike.any(axis=1)
    return detached


def _footer(sheet: Sheet, body: Rows, labelled: Rows) -> Rows:
    """An invoice's last lines, from Subtotal on, which all leave out something that every item has."""
    for start in labelled[labelled >= max(len(body) - FOOTER_ROWS, 1)]:
        always = (sheet.kinds[body[max(0, start - 1000) : start]] != EMPTY).all(axis=0)
        if (always & ~sheet.used(body[start:])).any() and start < labelled[-1]:
            return np.arange(start, len(body))
    return labelled[:0]


def _alike(labels: pa.ChunkedArray, totals: Mask, closing: Mask) -> Mask:
    """Rows with one label share one fate: taking out only some of them would be the worst outcome."""
    group = array(pc.index_in(labels, pc.unique(labels)))
    share = np.bincount(group, totals) / np.maximum(np.bincount(group), 1)
    return np.asarray((share[group] > 0.6) | (totals & closing & (np.bincount(group)[group] <= 2)))


def _unlabelled(sheet: Sheet, body: Rows, numbers: list[pa.ChunkedArray]) -> tuple[Rows, Rows]:
    """A first or last row that sums the others, under no label or one such as `United States`."""
    sure, unsure = [], []
    sums = [pc.sum(column.cast(pa.float64(), safe=False)).as_py() or 0.0 for column in numbers]
    for at in (0, len(body) - 1) if len(body) > 2 else ():
        own = np.array([column[at].as_py() or 0 for column in numbers], float)
        with np.errstate(invalid="ignore"):
            agree = int(_close(own, np.array(sums) - own, 0).sum())
        if not agree or agree * 2 < np.count_nonzero(own):
            continue
        others = sheet.kinds[np.delete(body[-1000:], -1) if at else body[1:1000]]
        labels = (others == TEXT).all(axis=0)
        nameless = at > 0 and (others != EMPTY).all(axis=0)[0] and sheet.kinds[body[at], 0] == EMPTY
        if nameless or (labels.any() and agree > 1 and len(body) > 4 and np.abs(own).max() >= 100):
            sure.append(at)
        elif labels.any() and len(body) > 3 and np.abs(own).max() >= 100:
            unsure.append(at)
    return np.array(sure, np.intp), np.array(unsure, np.intp)
