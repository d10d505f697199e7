"""What the readers made of each content, and the claim that keeps two workers from reading the same."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import (
    Connection,
    delete,
    func,
    null,
    select,
)
from sqlalchemy.dialects.postgresql import insert

from store.database import query
from store.encoding import encoded
from store.files import Content
from store.tables import members, readings

CLAIM = timedelta(seconds=10)
# A reader may have crashed for want of time or memory on a busy host, so the verdict does not last.
CRASH = timedelta(hours=1)


class Key(NamedTuple):
    """The suffix chooses the reader, so the same bytes under another suffix are read anew."""

    sha256: str
    suffix: str

    @classmethod
    def of(cls, content: Content) -> "Key":
        return cls(content.sha256, PurePosixPath(content.name).suffix.lower())


class Reading(NamedTuple):
    description: dict[str, Any]
    bundle: str | None


class Shelf(NamedTuple):
    """One workspace's readings by one version of the readers."""

    workspace_id: UUID
    version: int

    def _query(
        self, connection: Connection, name: str, keys: Collection[Key], **more: Any
    ) -> list[dict[str, Any]]:
        return query(connection, name, hashes=[key.sha256 for key in keys], **self._asdict(), **more)

    def find(self, connection: Connection, keys: Collection[Key]) -> dict[Key, Reading]:
        rows = self._query(connection, "find_readings", keys)
        return {Key(row["sha256"], row["suffix"]): Reading(row["description"], row["bundle"]) for row in rows}

    def bundles(self, connection: Connection, keys: Collection[Key]) -> dict[Key, str]:
        rows = self._query(connection, "find_bundles", keys)
        return {Key(row["sha256"], row["suffix"]): row["bundle"] for row in rows}

    def claim(self, connection: Connection, keys: Collection[Key]) -> set[Key]:
        """Those of the keys that nobody has read or is reading."""
        mine = {"due_at": func.now() + CLAIM, "description": null()}
        rows = insert(readings).values([self._asdict() | key._asdict() | mine for key in sorted(keys)])
        claim = rows.on_conflict_do_update(
            readings.primary_key, set_=mine, where=readings.c.due_at < func.now()
        )
        return {Key(*row) for row in connection.execute(claim.returning(*readings.c["sha256", "suffix"]))}

    def renew(self, connection: Connection, keys: Collection[Key], lasting: timedelta = CLAIM) -> None:
        self._query(connection, "renew_readings", keys, lasting=lasting)

    def put(self, connection: Connection, done: Mapping[Key, Reading], with_ocr: bool) -> None:
        rows = [
            key._asdict()
            | reading._asdict()
            | {"wants_ocr": bool(reading.description["unreadable_pages"]) and not with_ocr}
            for key, reading in done.items()
        ]
        self._query(connection, "put_readings", done, done=encoded(rows).decode(), crash=CRASH)


def forget_wanting_ocr(connection: Connection) -> None:
    connection.execute(delete(readings).where(readings.c.wants_ocr))


def put_members(
    connection: Connection, workspace_id: UUID, container: str, contents: Sequence[Content]
) -> None:
    owner = {"workspace_id": workspace_id, "container": container}
    connection.execute(delete(members).filter_by(**owner))
    if contents:
        connection.execute(
            insert(members).on_conflict_do_nothing(), [owner | each._asdict() for each in contents]
        )


def members_of(connection: Connection, workspace_id: UUID, container: str) -> list[Content]:
    listed = select(*members.c[*Content._fields]).filter_by(workspace_id=workspace_id, container=container)
    return sorted(Content(*row) for row in connection.execute(listed))
