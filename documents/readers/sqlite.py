"""SQLite databases: every table, with its keys. Views are quoted rather than run, as one may never end."""

import sqlite3
from contextlib import closing
from pathlib import Path

from documents import limits
from documents.content import Content, Records, Unreadable
from documents.readers import SQLITE, records

LISTING = (
    "SELECT type, name, sql FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
)


def read(path: Path) -> Content:
    with path.open("rb") as file:
        if file.read(len(SQLITE)) != SQLITE:
            raise Unreadable("It is encrypted, or not an SQLite database. Export a copy without encryption.")
    content = Content("sqlite")
    # Immutable, as the folder is read-only and SQLite could not lock the file or open a journal.
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("PRAGMA temp_store = MEMORY")
        listed = database.execute(LISTING).fetchall()
        limits.check_count(len(listed), limits.TABLES, "tables")
        for kind, name, definition in listed:
            if kind == "view" or definition.upper().startswith("CREATE VIRTUAL"):
                content.warnings.append(f"Not loaded; query it with sqlite3: {' '.join(definition.split())}")
            else:
                content.tables.append(_table(database, name))
    if not listed:
        raise Unreadable(
            "The database has no tables. If a -wal file lies beside it, close the database first."
        )
    return content


def _table(database: sqlite3.Connection, name: str) -> Records:
    keys = database.execute('SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', [name]).fetchall()
    notes = [f"{column} refers to {table}{f'.{target}' if target else ''}" for column, table, target in keys]
    cursor = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
    names = [column[0] for column in cursor.description]
    return Records(
        records.table((dict(zip(names, row, strict=True)) for row in cursor), names), name, notes=notes
    )
