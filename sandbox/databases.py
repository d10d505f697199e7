"""Lets a script open an input database in the usual way, although it cannot write beside it."""

import os
import sqlite3
from pathlib import Path
from typing import Any

import duckdb


def open_inputs_as_immutable(view: Path) -> None:
    """SQLite wants side files even to read a database in WAL mode, and DuckDB opens for writing."""
    connect_sqlite, connect_duckdb = sqlite3.connect, duckdb.connect

    def find_input(database: object) -> Path | None:
        if not isinstance(database, str | os.PathLike):
            return None
        path = Path(os.fsdecode(database).removeprefix("file:").partition("?mode=")[0]).resolve()
        return path if path.is_relative_to(view) else None

    def sqlite(database: Any, *arguments: Any, **options: Any) -> Any:
        path = find_input(database)
        # An immutable database ignores its log, so one that came with a log is left to SQLite.
        if path and not Path(f"{path}-wal").exists():
            database, options["uri"] = f"{path.as_uri()}?immutable=1", True
        return connect_sqlite(database, *arguments, **options)

    def duck(database: Any = ":memory:", read_only: bool = False, *arguments: Any, **options: Any) -> Any:
        return connect_duckdb(database, read_only or bool(find_input(database)), *arguments, **options)

    vars(sqlite3)["connect"] = vars(sqlite3.dbapi2)["connect"] = sqlite
    vars(duckdb)["connect"] = duck
