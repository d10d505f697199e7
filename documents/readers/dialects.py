"""How a CSV separates and quotes its fields. Unlike general sniffers, this expects titles and notes."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from documents.tables.spellings import NUMBER

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = "\t;|,"  # The rarer in ordinary text, the earlier: the first wins a tie.
HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
LINES = 300


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escaped: bool = False  # Quotes inside quotes follow a backslash.
    padded: bool = False  # A space comes between a separator and an opening quote.

    def rows(self, lines: Iterable[str], strict: bool = False) -> "Reader":
        csv.field_size_limit(1 << 30)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar="\\" if self.escaped else None,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def sample(self, text: str, strict: bool = False) -> list[list[str]]:
        return list(islice(self.rows(io.StringIO(text, newline=""), strict), LINES))


SINGLE_COLUMN = "\x1f"


def sniff(text: str) -> Dialect:
    """`text` is the start of the file."""
    if hint := HINT.match(text):
        return _quoting(hint[1], text[hint.end() :])
    dialects = [_quoting(separator, text) for separator in SEPARATORS if separator in text]
    best = max(dialects, key=lambda dialect: _score(dialect.sample(text)), default=None)
    return Dialect(SINGLE_COLUMN) if best is None or _is_one_column(best, text) else best


def is_table(text: str) -> bool:
    """Whether a text of unknown kind is regular enough to be a table and nothing else."""
    dialect = sniff(text)
    rows = [row for row in dialect.sample(text) if any(row)]
    widths = [len(row) for row in rows]
    width = max(widths, key=widths.count, default=0)
    regular = [row for row in rows if len(row) == width]
    if width < 2 or len(regular) < max(2, len(rows) * 0.9 - 3, len(rows) * 0.6):
        return False
    names = regular[0]
    headed = all(len(name) < 40 and name.count(" ") < 4 and not name.endswith(".") for name in names)
    prose = dialect.separator in ",;" and any(name.startswith(" ") for name in names)
    return (
        headed and not prose and sum(map(bool, names)) > 1 and not re.match(r"\[?\d{4}-\d\d-\d\d", names[0])
    )


def _quoting(separator: str, text: str) -> Dialect:
    dialect = Dialect(separator)
    # Database tools may write single quotes.
    if re.match(rf"'[^'\r\n]*'({re.escape(separator)}'[^'\r\n]*')+[\r\n]", text):
        return Dialect(separator, quote="'")
    if f'{separator} "' in text:
        cells = (cell for row in dialect.sample(text) for cell in row)
        dialect = replace(dialect, padded=any(re.match(' +"', cell) for cell in cells))
    if '"' not in text or _parses(dialect, text):
        return dialect
    if '\\"' in text and _parses(escaped := replace(dialect, escaped=True), text):
        return escaped
    # Tab-separated exports often give quotes no meaning.
    bare = replace(dialect, quote=None)
    regular = len({len(row) for row in bare.sample(text) if row}) == 1
    return bare if regular and separator != "," else dialect


def _parses(dialect: Dialect, text: str) -> bool:
    try:
        dialect.sample(text, strict=True)
    except csv.Error as error:
        return "end of data" in str(error) and dialect.separator != "\t"  # The sample may end within a field.
    return True


def _score(rows: list[list[str]]) -> float:
    """Rows count for being as wide as a neighbour, and for cells that no other separator would cut."""
    rows = [row for row in rows if row]
    widths = [0, *map(len, rows), 0]
    score = 0.0
    for at, row in enumerate(rows, 1):
        if len(row) > 1:
            cells = row[:50]
            clean = sum(map(_cleanness, cells)) / len(cells)
            score += clean * (1 if widths[at] in (widths[at - 1], widths[at + 1]) else 0.3)
    return score


def _cleanness(cell: str) -> float:
    if re.search(r'[\t;|]|^[^"]*"[^"]*$', cell):
        return 0.3
    if "," in cell and not re.fullmatch(NUMBER, cell[:50].strip()):
        return 0.9
    return 0.6 if cell.startswith(" ") else 1


def _is_one_column(dialect: Dialect, text: str) -> bool:
    """Whether the separators belong to the values, as in a column of prices like 1,5."""
    rows = dialect.sample(text)
    filled = [row for row in rows if row]
    if not filled or len(filled[0]) > 1:
        return False
    split = [row for row in filled if len(row) > 1]
    if not split or (len(filled[-1]) == 1 and not any(len(a) == len(b) > 1 for a, b in pairwise(filled))):
        return True
    if dialect.separator != ",":
        return False
    if all(re.fullmatch(NUMBER, ",".join(row)[:50].strip()) for row in split):
        return True
    phrases = all(re.match(r" \D", cell) for row in split for cell in row[1:])
    return phrases and bool(rows[1])
