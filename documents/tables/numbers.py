"""Numbers as people write them. The signs around the digits take few forms, so each is read only once."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from documents.content import Mark
from documents.tables import spellings
from documents.tables.cells import array, where
from documents.tables.matching import all_match, groups, matches, replaced
from documents.tables.spellings import CURRENCY, FLAG, GAP, MINUS, SCALE, SCALES, SPACER, UNIT
from documents.tables.verdict import Choices, Verdict, quoted

PLAIN = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?"
GROUPED = r"-?(?:0|[1-9][0-9]{0,2}(?:,[0-9]{3}){0,4})(?:\.[0-9]+)?"
TWO_WAYS = r"-?[1-9][0-9]{0,2}[.,][0-9]{3}"
OCTET = r"(?:1[0-9]{2}|2[0-4][0-9]|25[0-5])"  # With fewer digits it would not pass for a number.
ROUNDED_ID = r"[1-9][.,][0-9]{3,5}E\+(?:1[1-9]|2[0-2])"  # How a spreadsheet saves 12 digits or more.
EXACT = 2**53
PARTS = rf"(?P<before>{spellings.BEFORE})(?P<digits>{spellings.DIGITS}|[iI]nf(?:inity)?)(?P<after>.*)"
PLACE = pa.scalar("#")  # Of the digits.
AFFIX = re.compile(
    rf"[^#]*#{GAP}?(?P<scale>(?:{SCALE})(?![a-zA-Zč²]))?[^#]*?(?P<unit>{UNIT})?{GAP}*[{MINUS})]?{FLAG}"
)


def _spelling(mark: str, group: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:[{group}][0-9]{{3}})+|(?:{SPACER}[0-9]{{3}})+)"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if group == "," else ""
    return rf"(?:(?:[0-9]+|{grouped}{lakhs})(?:[{mark}][0-9]+)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?|inf"


SPELLINGS: dict[Mark, str] = {".": _spelling(".", ","), ",": _spelling(",", ".")}


@dataclass(frozen=True)
class Affix:
    """What stands around the digits, as in `($#M)`."""

    negative: bool
    currency: str | None
    scale: str | None
    unit: str | None

    @staticmethod
    @lru_cache(1024)
    def parse(shape: str) -> "Affix":
        parts = AFFIX.fullmatch(shape)
        currency = re.search(CURRENCY, shape)
        scale, unit = parts.group("scale", "unit") if parts else (None, None)
        return Affix(
            any(sign in shape for sign in MINUS + "("), currency[0] if currency else None, scale, unit
        )


def read_plain(cells: pa.ChunkedArray) -> Verdict | None:
    """The spelling that Arrow reads by itself, and that most large files use; also with 1,234.50."""
    if all_match(cells, r"-?(?:0|[1-9][0-9]{0,14})"):
        return Verdict(cells.cast(pa.int64()))
    if all_match(cells, PLAIN) and not all_match(cells, rf"{TWO_WAYS}|-?[0-9]+"):
        return Verdict(cells.cast(pa.float64()), proves=Choices(decimal="."))
    if all_match(cells, GROUPED) and not all_match(cells, rf"{TWO_WAYS}|-?[0-9,]+"):
        return Verdict(pc.replace_substring(cells, ",", "").cast(pa.float64()), proves=Choices(decimal="."))
    return None


def read(cells: pa.ChunkedArray, choices: Choices) -> Verdict:
    """Every cell is null or fits `spellings.NUMBER`."""
    if verdict := read_plain(cells):  # It may be, now that placeholders are null.
        return verdict
    digits, shapes = _split(cells)
    forms = pc.unique(shapes).drop_null()
    affixes = [Affix.parse(shape) for shape in forms.to_pylist()]
    if reason := _code(cells, digits) or _clash(forms.to_pylist(), affixes, digits):
        return Verdict(None, [f"kept as typed: {reason}"])
    verdict, mark = _mark(cells, digits, affixes, choices)
    if mark:
        form = pc.index_in(shapes, forms)
        verdict.values = _values(digits, mark, affixes, form)
        if len(rounded := _where(cells, cells, ROUNDED_ID)):
            verdict.oddities.append(
                f"if {quoted(rounded, 1)} is an id, a spreadsheet has cut off its last digits"
            )
        if forms.to_pylist() != ["#"]:
            verdict.oddities += _conversions(cells, verdict.values, affixes, form)
    return verdict


def _where(cells: pa.ChunkedArray, source: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return where(cells, matches(source, pattern))


def _split(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """The digits, and what stands around them."""
    if matches(cells, f".*{spellings.NO_CENTS}.*").any():
        cells = pc.replace_substring_regex(cells, spellings.NO_CENTS, r"\100")
    parts = groups(cells, PARTS)
    digits = replaced(pc.ascii_lower(parts["digits"]), "inity", "")
    return digits, pc.binary_join_element_wise(parts["before"], parts["after"], PLACE)


def _code(cells: pa.ChunkedArray, digits: pa.ChunkedArray) -> str | None:
    """Why these digits name things rather than count them."""
    if len(found := _where(cells, digits, r"0[0-9][0-9 ]*|0[0-9]+[.,e].*")):
        return f"leading zeros ({quoted(found, 1)})"
    if len(found := _where(cells, digits, r"[0-9]{16,}")) and not matches(digits, r".*[.,e].*").any():
        return "ids of 16 digits or more"
    if len(found := _where(cells, digits, r"[0-9]+e[0-9]+")) and not matches(digits, r".*[-+.,].*").any():
        return f"{quoted(found, 1)} may be a code; if it is a number, use pd.to_numeric"
    if all_match(cells, r"\+[0-9][0-9 ]{7,}"):
        return "they look like phone numbers"
    if all_match(cells, rf"{OCTET}(?:\.{OCTET}){{3}}"):
        return "they look like IP addresses"
    return None


def _clash(shapes: list[str], affixes: list[Affix], digits: pa.ChunkedArray) -> str | None:
    """Why these values cannot share one column of numbers."""
    currencies = sorted({affix.currency for affix in affixes if affix.currency})
    units = {affix.unit for affix in affixes}
    scales = {affix.scale for affix in affixes if affix.scale}
    if len(currencies) > 1:
        return f"several currencies ({', '.join(currencies[:5])})"
    if len(units) > 1:
        return f"different units ({', '.join(sorted(unit or 'none' for unit in units)[:5])})"
    if any(shape.count("(") != shape.count(")") for shape in shapes):
        return "unmatched brackets"
    if not currencies and (letters := {scale for scale in scales if len(scale) == 1 or scale == "MM"}):
        telling = len({letter.upper() for letter in letters}) > 1 and letters & {"k", "K"}
        fractions = letters <= {"k", "K", "M"} and matches(digits, r".*[.,].*").any()
        if "m" in letters or not (telling or fractions):
            return f"{min(letters)!r} may be a scale, a unit or part of a code"
    return None


def _mark(
    cells: pa.ChunkedArray, digits: pa.ChunkedArray, affixes: list[Affix], choices: Choices
) -> tuple[Verdict, Mark | None]:
    """The decimal mark under which every value makes sense."""
    marks = [mark for mark, pattern in SPELLINGS.items() if all_match(digits, pattern)]
    if len(marks) == 1:
        return Verdict(None, proves=Choices(decimal=marks[0])), marks[0]
    if not marks:
        odd = [cells.filter(pa.array(~matches(digits, each))).drop_null() for each in SPELLINGS.values()]
        examples = " and ".join(dict.fromkeys(quoted(values, 1) for values in odd))
        return Verdict(None, [f"kept as typed: no one decimal mark fits {examples}"]), None
    open_values = _where(cells, digits, TWO_WAYS)
    if not len(open_values):
        return Verdict(None), "."
    example = open_values[0].as_py()
    if choices.decimal:
        return Verdict(None, assumed=True, example=example), choices.decimal
    if any(affix.currency in ("$", "£") for affix in affixes) and not matches(digits, r".*\..*").any():
        return Verdict(None, assumed=True, example=example), "."
    reason = (
        f"TEXT, as {example!r} could have a decimal mark or a thousands separator: "
        'pass decimal="." or decimal="," to name the decimal mark'
    )
    return Verdict(None, [reason], needs="decimal", example=example), None


def _values(
    digits: pa.ChunkedArray, mark: Mark, affixes: list[Affix], form: pa.ChunkedArray
) -> pa.ChunkedArray:
    plain = replaced(digits, rf"{SPACER}|[{',' if mark == '.' else '.'}]", "")
    plain = pc.replace_substring(plain, ",", ".") if mark == "," else plain
    whole = all_match(plain, "[0-9]+")
    if scaled := any(affix.scale for affix in affixes):
        # An exponent is exact, where 1.1 * 1e6 is not.
        exponents = pa.array([f"e{SCALES[affix.scale]}" if affix.scale else "" for affix in affixes])
        plain = pc.binary_join_element_wise(plain, pc.take(exponents, form), "")
    values = plain.cast(pa.float64())
    if any(affix.negative for affix in affixes):
        signs = pc.take(pa.array([-1.0 if affix.negative else 1.0 for affix in affixes]), form)
        values = pc.add(pc.multiply(values, signs), 0.0)  # Adding makes 0 of -0.
    return integral(values) if whole or scaled else values


def unambiguous(number: str) -> str:
    """A fourth decimal keeps a stored 12.345 from looking like thousands once it is text."""
    return f"{number}0" if re.fullmatch(r"-?[0-9]+\.[0-9]{3}", number) else number


def integral(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """As integers, if that loses nothing."""
    present = array(values.drop_null())
    exact = len(present) and ((np.floor(present) == present) & (np.abs(present) < EXACT)).all()
    return values.cast(pa.int64()) if exact else values


def _conversions(
    cells: pa.ChunkedArray, values: pa.ChunkedArray, affixes: list[Affix], form: pa.ChunkedArray
) -> list[str]:
    """One example of each way in which the number differs from its text."""
    forms, telling = array(form), array(values) != 0
    examples: dict[object, str] = {}
    for index, affix in enumerate(affixes):
        row = int(np.argmax((forms == index) * (1 + telling)))
        text = cells[row].as_py()
        kind = (affix.scale, affix.unit, affix.currency, "(" in text, text[-1] in "*†‡")
        if any(kind):
            examples.setdefault(kind, f"{text} → {values[row].as_py()}")
    return [", ".join(list(examples.values())[:4])] if examples else []
