"""Keyset paging, which costs the same on the last page as on the first."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Select


@dataclass(frozen=True)
class Window:
    limit: int = 100
    cursor: Any = None


def has_words(column: ColumnElement[str], search: str | None) -> list[ColumnElement[bool]]:
    """The conditions of a list's `search`."""
    return [column.icontains(word, autoescape=True) for word in (search or "").split()]


def page(
    connection: Connection,
    statement: Select[Any],
    key: ColumnElement[Any],
    window: Window,
    *,
    descending: bool = False,
) -> tuple[list[RowMapping], str | None]:
    """The rows after the cursor, and the cursor of the page that follows, if there is one."""
    if window.cursor is not None:
        statement = statement.where(key < window.cursor if descending else key > window.cursor)
    statement = statement.order_by(key.desc() if descending else key).limit(window.limit + 1)
    rows = list(connection.execute(statement).mappings())
    return rows[: window.limit], str(rows[-2][key]) if len(rows) > window.limit else None
