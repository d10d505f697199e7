"""From what a reader hands over to typed tables."""

from dataclasses import replace

import pyarrow as pa

from documents import limits
from documents.content import Grid, Records
from documents.tables import columns, grids, naming
from documents.tables.cells import each, trimmed
from documents.tables.found import JSON, Found
from documents.tables.matching import all_match
from documents.tables.verdict import Choices, Verdict


def build(sources: list[Grid | Records]) -> list[Found]:
    tables: list[Found] = []
    for index, source in enumerate(sources):
        found = grids.tables(source) if isinstance(source, Grid) else [_from_records(source)]
        tables += [replace(table, source=index) for table in found]
        limits.check_count(len(tables), limits.TABLES, "tables")
    commas = any(isinstance(source, Grid) and source.comma_separated for source in sources)
    of_file = [verdict.proves for table in tables for verdict in _verdicts(table)]
    shared = _agreed(of_file)
    commas &= not any(proof.decimal == "," for proof in of_file)
    for table in tables:
        own = _agreed([verdict.proves for verdict in _verdicts(table)])
        choices = Choices(
            own.decimal or shared.decimal, shared.dayfirst if own.dayfirst is None else own.dayfirst
        )
        for part in filter(None, (table, table.totals)):
            _settle(part, choices, commas)
    return tables


def _from_records(records: Records) -> Found:
    table = records.table
    limits.check_count(table.num_columns, limits.COLUMNS, "columns")
    names = naming.distinct(table.column_names)
    nested = frozenset(
        name for name, field in zip(names, table.schema, strict=True) if JSON in (field.metadata or {})
    )
    cells = table.columns

    def judge(index: int) -> Verdict:
        if (
            records.recognise == "nothing"
            or names[index] in nested
            or not pa.types.is_string(cells[index].type)
        ):
            return Verdict(None)
        text = columns.blank_as_null(trimmed(cells[index]))
        verdict = columns.recognise(names[index], text, Choices())
        numeric = verdict.values is not None and pa.types.is_integer(verdict.values.type)
        if numeric and records.recognise == "formatted" and all_match(text, "[0-9]+"):
            verdict = Verdict(None, ["digits stored as text: lenient=True converts them"], needs="lenient")
        if verdict.needs or verdict.assumed:
            cells[index] = text
        return verdict

    verdicts = each(judge, range(len(names)), len(table))
    notes = [[note] for note in records.notes]
    return Found(
        names,
        cells,
        verdicts,
        [None] * len(names),
        nested,
        records.name,
        notes=notes,
        oddities=records.oddities,
    )


def _verdicts(table: Found) -> list[Verdict]:
    return table.verdicts + (table.totals.verdicts if table.totals else [])


def _agreed(proofs: list[Choices]) -> Choices:
    """The conventions that some columns prove and none contradicts."""
    marks = {proof.decimal for proof in proofs} - {None}
    orders = {proof.dayfirst for proof in proofs} - {None}
    return Choices(marks.pop() if len(marks) == 1 else None, orders.pop() if len(orders) == 1 else None)


def _settle(table: Found, choices: Choices, comma_separated: bool) -> None:
    """Give the columns that could not decide alone the conventions of the rest of the file."""
    for index, verdict in enumerate(table.verdicts):
        if verdict.needs not in ("decimal", "dayfirst") or not verdict.example:
            continue
        # Where the decimal mark is a comma, spreadsheets separate fields with semicolons.
        grouping = comma_separated and "," in verdict.example and not choices.decimal
        table.verdicts[index] = columns.recognise(
            table.names[index],
            table.cells[index],
            replace(choices, decimal=".") if grouping else choices,
            table.stored[index],
        )
