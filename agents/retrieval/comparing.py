"""What files with the same columns hold together, and where they differ."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation

from agents.retrieval.blocks import listing
from agents.retrieval.source import Source
from documents.excerpts import clip, counted
from documents.models import Column, Description, Table

REMARKS = 20
NAMES = 8
VALUES = 25
DETAILS = re.compile(r"\d+(?:[.,]\d+)*|'[^']*'")


def together(members: Sequence[Source]) -> Iterator[str]:
    for tables in zip(*(member.description.tables for member in members), strict=False):
        rows = [table.rows for table in tables]
        each = f"{min(rows)} to {max(rows)}" if min(rows) < max(rows) else str(rows[0])
        yield f"{_place(members[0].description, tables[0])}{each} rows a file, {sum(rows)} in all"
        for columns in zip(*(table.columns for table in tables), strict=False):
            yield from _column(columns, members)


def differences(members: Sequence[Source]) -> Iterator[str]:
    """Oddities that differ only in their examples or counts are told once."""
    kinds: dict[tuple[str, str], dict[str, str]] = {}
    for member in members:
        for place, oddity in _oddities(member.description):
            kinds.setdefault((place, DETAILS.sub("", oddity)), {}).setdefault(member.name, oddity)
    for member in members:
        for table in member.description.tables:
            for note in table.notes:
                kinds.setdefault((f"{_place(member.description, table)}note: ", note), {})[member.name] = note
    lines = []
    for (place, _), said in kinds.items():
        alike = len(set(said.values())) == 1
        if len(said) < len(members) or not alike:
            lines.append((place, said, "" if alike else ", each with its own details"))
    if lines:
        yield "What differs, and in which files:"
    for place, said, caveat in lines[:REMARKS]:
        yield f"- {place}{clip(next(iter(said.values())), 300)} [{_which(list(said), members)}{caveat}]"
    if len(lines) > REMARKS:
        yield f"- … and {len(lines) - REMARKS} more such remarks"


def _column(columns: Sequence[Column], members: Sequence[Source]) -> Iterator[str]:
    by_type: dict[str, dict[str, Column]] = {}
    for member, column in zip(members, columns, strict=True):
        by_type.setdefault(column.type, {})[member.name] = column
    for kind, by_name in by_type.items():
        typed = list(by_name.values())
        facts = [*_range(typed), *_gaps(typed), *_values(typed)]
        if len(by_type) > 1:
            facts.insert(0, f"{kind} in {counted(len(typed), 'file')} [{_which(list(by_name), members)}]")
        if facts:
            yield f"- {columns[0].name!r}: {'; '.join(facts)}"


def _range(columns: Sequence[Column]) -> Iterator[str]:
    ends = [end for column in columns for end in (column.minimum, column.maximum) if end is not None]
    if ends and columns[0].type in ("date", "datetime", "time"):
        yield f"{min(ends)} to {max(ends)}"
    elif ends:
        try:
            yield f"{min(ends, key=Decimal)} to {max(ends, key=Decimal)}"
        except InvalidOperation:
            yield "each file has its own range"


def _gaps(columns: Sequence[Column]) -> Iterator[str]:
    nulls, empty_lists = [column.nulls for column in columns], [column.empty_lists for column in columns]
    for noun, counts in (("null", nulls), ("empty list", empty_lists)):
        if any(counts):
            yield f"{counted(sum(counts), noun)} in {counted(sum(map(bool, counts)), 'file')}"


def _values(columns: Sequence[Column]) -> Iterator[str]:
    if columns[0].minimum is not None and columns[0].type != "text":
        return
    seen = Counter(value for column in columns for value in column.samples)
    few = 0 < len(seen) <= VALUES and sum(map(len, seen)) <= VALUES * 25
    if few and all(column.distinct == len(column.samples) for column in columns):
        yield f"the values are {', '.join(map(repr, seen))}"
    elif others := [value for value, _ in seen.most_common() if value not in columns[0].samples]:
        yield f"further values such as {', '.join(map(repr, others[:3]))}"


def _which(names: list[str], members: Sequence[Source]) -> str:
    holding = set(names)
    others = [member.name for member in members if member.name not in holding]
    if not others:
        return "all"
    folders = {name.rpartition("/")[0] for name in names}
    if (
        len(names) > 1
        and len(folders) == 1
        and not any(name.rpartition("/")[0] in folders for name in others)
    ):
        return f"those in {(folders.pop() or '.') + '/'!r}"
    if len(others) < len(names):
        return f"all but {listing(others, NAMES)}"
    return listing(names, NAMES)


def _oddities(description: Description) -> Iterator[tuple[str, str]]:
    yield from (("", warning) for warning in description.warnings)
    for table in description.tables:
        place = _place(description, table)
        yield from ((place, oddity) for oddity in table.oddities)
        if table.total_count:
            yield place, 'has total rows, left out of the data and in part="totals"'
        for column in table.columns:
            yield from ((f"{place}{column.name!r}: ", oddity) for oddity in column.oddities)


def _place(description: Description, table: Table) -> str:
    return f"Table {table.selector!r}: " if description.table_count > 1 else ""
