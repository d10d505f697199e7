"""What a script relies on in its files, and whether other files have it."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from agents.declared import items_of
from datamill.models.recipes import InputShape, TableShape
from datamill.models.results import Declared
from documents.models import Description, Table

# Ways to use columns without naming them.
UNNAMED = re.compile(
    r"\.(iloc|iat|select_dtypes|melt|stack|itertuples|to_numpy|describe|corr|drop_duplicates|duplicated)\b"
    r"|\.(dropna\(\s*\)|columns\s*[\[=])|\bin\s+\w+\.columns|numeric_only|axis\s*=\s*1|(?i:select\s+\*)"
    r"|\.loc\[\s*:|\.drop\(\s*columns|\.(sum|mean|max|min)\(\)\s*\.(sum|mean|max|min)\("
)
RAW = re.compile(r"\b(read_\w+|open|load_workbook)\(|duckdb")  # These set no total row apart.
ALIKE = {"int": "number", "float": "number", "date": "datetime"}


def inputs_of(code: str, files: Mapping[str, Description]) -> list[InputShape]:
    words, exact, raw = _words(code), bool(UNNAMED.search(code)), bool(RAW.search(code))
    shapes: dict[str, InputShape] = {}
    for name, description in files.items():
        tables = list(_tables_used(description, words, exact, raw))
        series = PurePosixPath(name).name not in words
        shape = InputShape(name=name, format=description.format, tables=tables, series=series)
        alike = [description.format, *(sorted(table.columns) for table in tables)]
        shapes.setdefault(repr(alike) if series else name, shape)
    return list(shapes.values())


def mismatches(shape: InputShape, name: str, description: Description) -> list[str]:
    if description.error:
        return [f"{name} cannot be read. {description.error}"]
    if description.format != shape.format:
        return [f"{name} is {description.format}, and the recipe was made for {shape.format}."]
    return [f"{name} {fault}" for table in shape.tables for fault in _faults(table, description)]


def anomalies(shape: InputShape, name: str, description: Description) -> Iterator[str]:
    for expected in shape.tables:
        for column in table.columns if (table := _find(expected, description)) else []:
            if column.nulls and column.name in expected.columns.keys() - expected.with_gaps:
                yield f"{name} has {column.nulls:,} empty cell(s) in {column.name!r}, which had none."
        if table and (gained := set(_figures(table)).difference(expected.figures)):
            yield f"{name} has the new column of numbers {min(gained)!r}, which the script may have added in."


def is_blank(declared: Declared | None) -> bool:
    return not declared or not any(items_of(declared))


def _words(code: str) -> str:
    """The script's texts and attributes, which is where it names files and columns."""
    nodes = list(ast.walk(ast.parse(code)))
    texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    return "\n".join([*texts, *(node.attr for node in nodes if isinstance(node, ast.Attribute))])


def _names(words: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", words, re.IGNORECASE))


def _tables_used(description: Description, words: str, exact: bool, raw: bool) -> Iterator[TableShape]:
    selected = [table for table in description.tables if _names(words, str(table.selector))]
    for table in selected or description.tables:
        named = [column for column in table.columns if _names(words, column.name)]
        # A script that names no column of its only table must be using them all.
        whole = (exact and bool(named)) or (
            not named and description.table_count == 1 and not description.pages
        )
        if used := table.columns if whole else named:
            yield TableShape(
                selector=table.selector if description.table_count > 1 else None,
                columns={column.name: column.type for column in used},
                with_gaps=[column.name for column in used if column.nulls],
                exact=whole,
                figures=_figures(table),
                set_apart=_set_apart(table) if raw else None,
            )


def _figures(table: Table) -> list[str]:
    return [column.name for column in table.columns if ALIKE.get(column.type) == "number"]


def _set_apart(table: Table) -> str:
    title = "a title" if table.title else "no title"
    return f"{title}, {len(table.notes)} note(s) and {table.total_count} total row(s)"


def _find(expected: TableShape, description: Description) -> Table | None:
    if expected.selector is None:
        return description.tables[0] if description.table_count == 1 else None
    return next((table for table in description.tables if table.selector == expected.selector), None)


def _faults(expected: TableShape, description: Description) -> Iterator[str]:
    if not (table := _find(expected, description)):
        only = f"has {description.table_count} tables where the recipe reads its only one."
        yield only if expected.selector is None else f"lacks the table {expected.selector!r}."
        return
    found = {column.name: column for column in table.columns}
    for name, kind in expected.columns.items():
        if not (column := found.get(name)):
            yield f"lacks the column {name!r}."
        elif ALIKE.get(column.type, column.type) != ALIKE.get(kind, kind):
            yield " ".join([f"has {column.type} in the column {name!r}, which was {kind}.", *column.oddities])
    for name in sorted(set(expected.figures).difference(expected.columns, _figures(table))):
        yield f"no longer has numbers in the column {name!r}, which the script may use without naming it."
    if expected.set_apart and expected.set_apart != _set_apart(table):
        yield f"has {_set_apart(table)}. The script reads it raw, and expects {expected.set_apart}."
    if expected.exact and found.keys() >= expected.columns.keys() and list(found) != list(expected.columns):
        yield f"has the columns {list(found)}, and the script relies on just {list(expected.columns)}."
