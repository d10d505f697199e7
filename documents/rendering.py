"""A description as text. Models write their scripts from it alone, and pay for every token."""

import json
from pathlib import PurePosixPath

from documents.excerpts import clip, counted, first
from documents.models import Column, Description, Table

WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
BUDGET = 16_000  # Characters of tables, past which the rest are only listed.


def render(description: Description, name: str) -> str:
    lines = [f"## {name} ({', '.join(_facts(description))})"]
    if description.error:
        lines.append(f"Cannot be read. {description.error}")
    elif description.format == "unknown":
        lines.append("No reader knows this format: open the file in a script to see what it holds.")
    lines += [f"Warning: {warning}" for warning in description.warnings]
    if description.pages:
        paged = "" if description.flowing else f", or one page with load_text({_literal(name)}, page=1)"
        lines.append(f"Text: load_text({_literal(name)}){paged}")
    if description.outline:
        lines.append("Outline: " + "; ".join(description.outline))
    if description.opening:
        lines.append("Opening: " + " ".join(description.opening.split()))
    if description.members:
        paths = [_literal(member_path(name, member)) for member in description.members]
        lines.append("Holds: " + ", ".join(first(paths, 30, 250)))
    return "\n".join(lines + _tables(description, name))


def member_path(container: str, member: str) -> str:
    """`data.zip` unpacks into the folder `data_zip`, which no file beside it is likely to be named."""
    path = PurePosixPath(container)
    return str(path.parent / f"{path.stem}_{path.suffix[1:].lower()}" / member)


def _facts(description: Description) -> list[str]:
    facts = [description.format]
    if description.pages and not description.flowing:
        facts.append(counted(description.pages, "page"))
    if description.ocr_pages:
        facts.append(f"{description.ocr_pages} read by OCR")
    if description.pages:
        facts.append(counted(description.characters, "character"))
    if description.table_count > 1:
        facts.append(counted(description.table_count, "table"))
    if description.format == "unknown":
        facts.append(counted(description.size, "byte"))
    return facts


def _literal(value: str | int) -> str:
    return json.dumps(value, ensure_ascii=False)


def _tables(description: Description, name: str) -> list[str]:
    lines: list[str] = []
    # A document's tables are in its text too, so their rows are not shown again.
    in_text = bool(description.pages) and description.format not in WORKBOOKS
    left = BUDGET // 4 if in_text else BUDGET
    for table in description.tables:
        selector = f", {_literal(table.selector)}" if description.table_count > 1 else ""
        call = f"load_table({_literal(name)}{selector}"
        place = f", page {table.page}" if table.page else ""
        title = f" {_literal(table.title)}" if table.title else ""
        heading = f"{call}){title}: {counted(table.rows, 'row')}{place}"
        if left > 0 and not (in_text and _is_all_words(table)):
            details = _details(table, call, rows=not in_text)
            left -= sum(map(len, details))
            lines += [heading, *details]
        else:
            names = ", ".join(_literal(column.name) for column in table.columns)
            lines.append(f"{heading}; columns {clip(names, 200)}")
    if (shown := len(description.tables)) < description.table_count:
        last = description.table_count - 1
        lines.append(f"Not described: load_table({_literal(name)}, n) for n from {shown} to {last}.")
    return lines


def _is_all_words(table: Table) -> bool:
    return not table.oddities and all(
        column.type == "text" and not column.oddities for column in table.columns
    )


def _details(table: Table, call: str, rows: bool) -> list[str]:
    whole = rows and len(table.preview) == table.rows
    lines = [_column(column, table.rows, brief=whole) for column in table.columns]
    if table.other_columns:
        more = table.column_count - len(table.columns)
        lines.append(f"- and {counted(more, 'more column')}: {', '.join(table.other_columns)}")
    if rows and table.preview:
        lines.append("All rows:" if whole else "First rows:")
        lines += ["|".join(map(_cell, row)) for row in table.preview]
    lines += [f"! {oddity}" for oddity in table.oddities]
    if table.total_count:
        lines.append(f'{counted(table.total_count, "total row")} left out, in {call}, part="totals"):')
        lines += [f"> {_flat(total)}" for total in table.totals]
    if table.notes:
        lines.append('Notes (part="notes"):')
        lines += [f"> {_flat(note)}" for note in table.notes]
    return lines


def _flat(text: str) -> str:
    return " ".join(text.split())


def _cell(text: str) -> str:
    return _literal(text) if "|" in text or not text.isprintable() else text


def _column(column: Column, rows: int, brief: bool) -> str:
    facts = [] if brief else _values(column, rows)
    if column.nulls and column.type != "empty":
        facts.append(f"{column.nulls} null")
    if column.empty_lists:
        facts.append(counted(column.empty_lists, "empty list"))
    said = "; ".join(facts + [_flat(oddity) for oddity in column.oddities])
    return f"- {_literal(column.name)} {column.type}{': ' if said else ''}{said}"


def _values(column: Column, rows: int) -> list[str]:
    samples = ", ".join(
        _literal(text) if column.type.endswith("text") else _flat(text) for text in column.samples
    )
    if not samples:
        return []
    if column.distinct == len(column.samples):
        return [f"one of {samples}" if column.distinct > 1 else f"always {samples}"]
    unique = column.distinct == rows and not column.type.startswith("list")
    count = ["unique"] if unique else [f"{column.distinct} distinct"] if column.distinct else []
    if column.minimum is not None:
        return [f"{column.minimum} to {column.maximum}", *([] if column.type == "float" else count)]
    return [*count, f"e.g. {samples}"]
