"""Tables that only alignment shows."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import median

from documents.readers.cells import Cell, is_figure
from documents.readers.printed.lines import Line, Phrase, spelled
from documents.readers.printed.piece import Piece, Span, overlapped

BREAK = 2.6  # A gap of so many line heights ends a table; twice that, if a full row follows.
LOOSE_LINES = 4  # Wrapped text, section names and subtotals that may stand between two rows.


def find(block: list[Line]) -> list[Piece]:
    """Grow a table from the fullest line, up and down while the lines fit, and go on with the rest."""
    pieces = []
    free = [True] * len(block)
    seeds = [index for index, line in enumerate(block) if len(line) > 1]
    for seed in sorted(seeds, key=lambda index: _fullness(block[index]), reverse=True):
        if not free[seed]:
            continue
        columns = [(phrase.x0, phrase.x1) for phrase in block[seed]]
        last = _grow(block, free, columns, seed, +1)
        first = _grow(block, free, columns, seed, -1)
        first, last = _with_heading(block, free, columns, first), _with_wrap(block, free, columns, last)
        free[first : last + 1] = [False] * (last + 1 - first)
        pieces.append(_piece(block[first : last + 1], columns))
    return pieces


def _fullness(line: Line) -> tuple[int, int]:
    return len(line), _figures(line)


def _figures(line: Line) -> int:
    return sum(is_figure(phrase.text) for phrase in line)


def _has_digits(line: Line) -> bool:
    return any(map(str.isdigit, spelled([line])))


def _gap(one: Line, other: Line) -> float:
    """The space between two lines, in line heights."""
    return abs(one[0].middle - other[0].middle) / max(min(one[0].height, other[0].height), 1) - 1


def _grow(block: list[Line], free: list[bool], columns: list[Span], end: int, step: int) -> int:
    index = end + step
    while 0 <= index < len(block) and free[index] and abs(index - end) <= LOOSE_LINES + 1:
        line = block[index]
        is_full = len(line) >= max(3, 0.6 * len(columns)) and _fits(line, columns)
        if _gap(line, block[index - step]) > BREAK * (1 + is_full) or _opens(block, max(index, index - step)):
            break
        if len(line) > 1 and _fits(line, columns):
            upper, lower = (block[end], line)[::step]
            if abs(index - end) > 1 and _starts_anew(upper, lower, block[end:index:step][1:], columns):
                break
            is_total = len(line) == 2 and len(columns) > 3  # Its label makes no column.
            _widen(columns, line[1:] if is_total else line)
            end = index
        index += step
    return end


def _opens(block: list[Line], index: int) -> bool:
    """Whether a line is a header: only names, with figures below, and set off from what is above."""
    line, below = block[index], block[index + 1 : index + 4]
    if len(line) < 3 or len({phrase.text for phrase in line}) < len(line) or _figures(line):
        return False
    row = next((row for row in below if len(row) > 1 and _figures(row)), None)
    if row is None:
        return False
    # A name that wraps has lines just over and under the others, which are centred on it.
    top = index - (index > 1 and _gap(line, block[index - 1]) < -0.2)
    if _gap(block[top], block[top - 1]) > max(_gap(line, below[0]), 0) + 0.4 * (1 + index - top):
        return True
    figures = _figure_spans(row)
    names = sum(len(phrase.text) > 3 and bool(overlapped(figures, phrase.x0, phrase.x1)) for phrase in line)
    follows_data = any(map(_has_digits, block[max(index - 2, 0) : index]))
    return names >= 2 and len(line) >= len(row) and follows_data and not _has_digits(line)


def _starts_anew(upper: Line, lower: Line, between: list[Line], columns: list[Span]) -> bool:
    """After lines that are no rows: a new header follows, or they were a paragraph."""
    is_header = _figures(upper) > 0 and _figures(lower) == 0 and len(lower) >= len(columns) - 1
    bridging = sum(not _fits(line, columns) for line in between)
    return is_header or bridging > 2 or (bridging > 0 and min(len(upper), len(lower)) <= len(columns) / 2)


def _fits(line: Line, columns: list[Span]) -> bool:
    """No phrase bridges two columns or shares one, and most are in a column already known."""
    hits = [overlapped(columns, phrase.x0, phrase.x1) for phrase in line]
    taken = [index for hit in hits for index in hit]
    return all(len(hit) <= 1 for hit in hits) and len(set(taken)) == len(taken) >= len(line) / 2


def _widen(columns: list[Span], line: Line) -> None:
    for phrase in line:
        if hit := overlapped(columns, phrase.x0, phrase.x1):
            left, right = columns[hit[0]]
            columns[hit[0]] = min(left, phrase.x0), max(right, phrase.x1)
        else:
            columns.append((phrase.x0, phrase.x1))
    columns.sort()


def _with_heading(block: list[Line], free: list[bool], columns: list[Span], first: int) -> int:
    """Take in the lines just above whose phrases stand over one column or several."""
    is_header = _opens(block, first)
    for index in range(first - 1, max(first - 4, -1), -1):
        line = block[index]
        if is_header and (_has_digits(line) or _gap(line, block[index + 1]) > 0.8):
            break
        is_title = len(line) == 1 and line[0].x0 < columns[1][0] - 2 * line[0].height
        is_section = is_title and index > 0 and _figures(block[first]) > 0 and len(block[index - 1]) > 1
        if not free[index] or _gap(line, block[index + 1]) > 1.3 or (is_title and not is_section):
            break
        if not is_section:
            first = index
    return first


def _with_wrap(block: list[Line], free: list[bool], columns: list[Span], last: int) -> int:
    """Take in the lines on which the last row's text runs on."""
    for index in range(last + 1, min(last + 1 + LOOSE_LINES, len(block))):
        line = block[index]
        if not (free[index] and _gap(line, block[last]) < 0.4 and _fits(line, columns) and _runs_on(line)):
            break
        last = index
    return last


def _runs_on(line: Line) -> bool:
    return all(phrase.text[0].islower() or phrase.text[0] == "(" for phrase in line)


def _piece(rows: list[Line], columns: list[Span]) -> Piece:
    cells: dict[tuple[int, int], Cell] = {}
    for row, line in zip(_row_numbers(rows), rows, strict=True):
        for phrase in _crowded_header(line, columns) or line:
            hit = overlapped(columns, phrase.x0, phrase.x1) or [_nearest(columns, phrase.x0, phrase.x1)]
            hit = hit[-1:] if is_figure(phrase.text) and row > 0 else hit
            if cell := cells.get((row, hit[0])):
                cell.text += " " + phrase.text
            else:
                cells[row, hit[0]] = Cell(phrase.text, row, hit[0], columns=len(hit))
    _reunite(cells.values(), columns)
    return Piece(list(cells.values()), columns, rows[0][0].y0, rows[-1][0].y1, ruled=False)


def _crowded_header(line: Line, columns: list[Span]) -> Line | None:
    """Part the names of narrow columns that are only a space apart, if that names every column."""
    parted: Line = []
    for phrase in line:
        bridged = len(overlapped(columns, phrase.x0, phrase.x1))
        parted += map(Phrase.of, phrase.words) if bridged == len(phrase.words) > 1 else [phrase]
    return parted if len(parted) == len(columns) < 2 * len(line) - 1 and _fits(parted, columns) else None


def _nearest(columns: list[Span], x0: float, x1: float) -> int:
    return min(range(len(columns)), key=lambda index: max(columns[index][0] - x1, x0 - columns[index][1]))


def _row_numbers(rows: list[Line]) -> list[int]:
    """The lines of a row whose cells wrap get one number."""
    pairs = list(pairwise(rows))
    between_rows = [pair for pair in pairs if _figures(pair[1]) and len(pair[1]) >= len(pair[0])] or pairs
    usual = median(_gap(*pair) for pair in between_rows) if pairs else 0
    numbers, row = [0], list(rows[0])
    for above, line in pairs:
        is_same = _belongs(row, line, is_tight=_gap(above, line) < usual - 0.25)
        numbers.append(numbers[-1] + (not is_same))
        row = row + line if is_same else list(line)
    return numbers


def _belongs(row: list[Phrase], line: Line, is_tight: bool) -> bool:
    """Whether a line goes on with the row above it."""
    figures, own = _figure_spans(row), _figure_spans(line)
    is_label = not figures and all(phrase.x0 < row[0].x1 for phrase in row)
    if is_label and _runs_on(line[:1]) and not _runs_on(row[:1]):
        return True
    if not own:
        return is_tight or (len(line) < len(row) and _runs_on(line))
    # Figures set level with the middle or the end of a wrapped label.
    return is_tight and (is_label or bool(figures)) and not any(overlapped(figures, *span) for span in own)


def _figure_spans(line: Line) -> list[Span]:
    return [(phrase.x0, phrase.x1) for phrase in line if is_figure(phrase.text)]


def _reunite(cells: Iterable[Cell], columns: list[Span]) -> None:
    """Put a header set to the left over its figures set to the right, or the other way round."""
    by_column: list[list[Cell]] = [[] for _ in columns]
    for cell in cells:
        by_column[cell.column].append(cell)
    for index in reversed(range(len(columns) - 1)):
        pair = by_column[index : index + 2]
        header, body = sorted(({cell.row for cell in held} for held in pair), key=len)
        if len(header) == 1 and body and max(header) < min(body):
            by_column[index : index + 2] = [pair[0] + pair[1]]
            columns[index : index + 2] = [(columns[index][0], columns[index + 1][1])]
    for index, held in enumerate(by_column):
        for cell in held:
            cell.column, cell.columns = index, min(cell.columns, len(columns) - index)
