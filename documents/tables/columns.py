"""The type of a column of text. It changes only if every value agrees, so nothing is lost unseen."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from documents.excerpts import counted
from documents.tables import dates, numbers, spellings
from documents.tables.cells import Mask, array, keep, spread, where
from documents.tables.matching import all_match, compiled, matches
from documents.tables.verdict import Choices, Verdict, quoted

Reader = Callable[[pa.ChunkedArray, Choices], Verdict]
# Such columns hold codes even when no value happens to start with a zero.
CODE_NAME = re.compile(
    r"(?:^| )(?:zip|zipcode|postal|postcode|postalcode|post code|plz|postleitzahl|phone|telephone|telefon|tel"
    r"|fax|fips|ssn|isbn|ean|upc|gtin|version|ip)(?: (?:code|number|no|nr|address|\d+))?$"
)
# Under these names, 1.10 is not 1.1, and 100- is not negative. Whole numbers are still numbers.
LABEL_NAME = re.compile(r"(?:.* )?(?:id|code|sku)|section|clause|chapter|paragraph|release|wbs|footnote")
FULL_WIDTH = re.compile("[０-９．，－％]+")
WHOLE = r"-?[0-9]+(?:[, ][0-9]{3})*(?:\.0)?"
MONTH_NAME, YEAR_MONTH = re.compile("month|period|monat|year month"), r"(?:19|20)[0-9]{2}\.(?:0?[1-9]|1[0-2])"


def _booleans(cells: pa.ChunkedArray, _: Choices) -> Verdict:
    return Verdict(pa.chunked_array([pa.array(matches(cells, spellings.TRUE), mask=array(cells.is_null()))]))


KINDS: list[tuple[str, str, Reader]] = [
    ("number", spellings.NUMBER, numbers.read),
    ("date", spellings.MOMENT, dates.read),
    ("boolean", spellings.BOOLEAN, _booleans),
]
SHORTCUTS = {"number": numbers.read_plain, "date": dates.read_iso}


def blank_as_null(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return keep(cells, array(pc.binary_length(cells)) > 0)


def recognise(
    name: str, cells: pa.ChunkedArray, choices: Choices, marks: pa.ChunkedArray | None = None
) -> Verdict:
    """`cells` are trimmed, and null where empty. `marks` are true where the file held a number."""
    stored = None if marks is None else array(marks)
    if stored is not None and stored.any() and stored.sum() == len(cells) - cells.null_count:
        return Verdict(None if _names_codes(name) else numbers.integral(cells.cast(pa.float64())))
    sample = list(filterfalse(compiled(spellings.MISSING).fullmatch, spread(cells)))
    if any(map(FULL_WIDTH.fullmatch, sample)):
        return recognise(name, pc.utf8_normalize(cells, "NFKC"), choices, marks)
    if not sample and cells.null_count < len(cells):
        sample = spread(keep(cells, ~matches(cells, spellings.MISSING)))
    short = [value for value in sample if len(value) < 70]
    for noun, pattern, read in KINDS:
        fitting = sum(map(bool, map(compiled(pattern).fullmatch, short)))
        if not sample or fitting * 2 < len(sample):
            continue
        if noun == "number" and _names_codes(name):
            break
        if noun == "number" and not choices.lenient and _holds_labels(name, cells):
            return Verdict(
                None, ["kept as typed, as they look like codes: lenient=True converts them"], needs="lenient"
            )
        if noun == "number" and stored is not None and stored.any():
            return _beside_stored(cells, stored, choices)
        if noun in SHORTCUTS and (verdict := SHORTCUTS[noun](cells)):
            return verdict
        return _convert(cells, noun, pattern, read, choices)
    return Verdict(None)


@lru_cache(1024)
def _subject(name: str) -> str:
    """A name's words; none for a name such as `Sales by phone`, whose last word is not its subject."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|[\W_]+", " ", name).strip().lower()
    return "" if re.search(r"\b(?:by|per|via|of|on|in|with)\b", words) else words


def _names_codes(name: str) -> bool:
    return bool(CODE_NAME.search(_subject(name)))


def _holds_labels(name: str, cells: pa.ChunkedArray) -> bool:
    subject = _subject(name)
    if LABEL_NAME.fullmatch(subject):
        return bool(matches(where(cells, ~matches(cells, WHOLE)), spellings.NUMBER).any())
    return bool(MONTH_NAME.fullmatch(subject)) and all_match(cells, YEAR_MONTH)


def _convert(cells: pa.ChunkedArray, noun: str, pattern: str, read: Reader, choices: Choices) -> Verdict:
    fits = matches(cells, pattern)
    others = where(cells, ~fits).drop_null()
    if noun == "number" and len(zeros := where(others, matches(others, spellings.ACCOUNTING_ZERO))):
        cells = pc.if_else(pa.array(matches(cells, spellings.ACCOUNTING_ZERO)), "0", cells)
        verdict = _convert(cells, noun, pattern, read, choices)
        if verdict.values is not None:
            verdict.oddities.append(f"{quoted(zeros, 1)} read as 0")
        return verdict
    strays = where(others, ~matches(others, spellings.MISSING))
    if len(strays) and not choices.lenient:
        reason = (
            f"{noun}s kept as TEXT because of {counted(len(strays), 'other cell')} ({quoted(strays)}), "
            "which lenient=True would make null"
        )
        return Verdict(None, [reason], needs="lenient")
    verdict = read(keep(cells, fits) if len(others) else cells, choices)
    if verdict.values is not None and len(others):
        verdict.oddities.append(f"{counted(len(others), 'cell')} ({quoted(others)}) read as null")
    return verdict


def _beside_stored(cells: pa.ChunkedArray, stored: Mask, choices: Choices) -> Verdict:
    """A number stored as one has no spelling to doubt; any text around it is read as usual."""
    exact = keep(cells, stored).cast(pa.float64())
    typed = keep(cells, ~stored)
    verdict = _convert(typed, "number", spellings.NUMBER, numbers.read, choices)
    if matches(typed, r".*[%‰]\)?").any() and np.any(array(exact)[stored] != 0):
        return Verdict(None, ["kept as typed: percents among plain numbers"])
    if verdict.values is not None:
        verdict.values = numbers.integral(pc.coalesce(exact, verdict.values.cast(pa.float64())))
    return verdict
