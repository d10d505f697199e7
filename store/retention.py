"""Deleting what has outlived the operator's retention."""

from datetime import timedelta

from sqlalchemy import Connection, delete, func, select

from store.tables import files, runs

AT_ONCE = 100


def expire(connection: Connection, age: timedelta) -> bool:
    """Roots that ended, and files that were uploaded, longer ago. True when there may be more."""
    before = func.now() - age
    ended = select(runs.c.id).where(runs.c.parent_id.is_(None), runs.c.finished_at < before)
    uploaded = select(files.c.id).where(files.c.created_at < before)
    deleted = [
        connection.execute(
            delete(table).where(table.c.id.in_(old.limit(AT_ONCE).with_for_update(skip_locked=True)))
        )
        for table, old in ((runs, ended), (files, uploaded))
    ]
    return any(each.rowcount == AT_ONCE for each in deleted)
