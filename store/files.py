"""A workspace's files, and the fixed set of them that a run sees."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import (
    ARRAY,
    Connection,
    Uuid,
    any_,
    cast,
    delete,
    select,
)
from sqlalchemy.dialects.postgresql import insert

from datamill.models.base import Page
from datamill.models.files import File
from datamill.models.runs import MAX_RUN_FILES
from store.database import query
from store.errors import Invalid, NotFound
from store.ids import new_id
from store.paging import Window, has_words, page
from store.tables import files, run_blobs


class Content(NamedTuple):
    """Bytes under a name."""

    name: str
    sha256: str
    size: int


def _columns(contents: Iterable[Content]) -> dict[str, list[Any]]:
    return dict(zip(("names", "hashes", "sizes"), map(list, zip(*contents, strict=True)), strict=True))


def add_files(
    connection: Connection, workspace_id: UUID, contents: Sequence[Content], container: UUID | None = None
) -> list[File]:
    """The same bytes under the same name are the same file, so an upload can be repeated."""
    if not (distinct := sorted(set(contents))):
        return []
    given = {"workspace_id": workspace_id, "container_id": container, "ids": [new_id() for _ in distinct]}
    stored = [File(**row) for row in query(connection, "add_files", **given, **_columns(distinct))]
    by_content = {(file.name, file.sha256): file for file in stored}
    return [by_content[content.name, content.sha256] for content in contents]


def find_files(connection: Connection, file_ids: Sequence[UUID]) -> list[File]:
    rows = connection.execute(select(files).where(files.c.id == any_(cast(file_ids, ARRAY(Uuid)))))
    return [File.model_validate(row) for row in rows.mappings()]


def get_file(connection: Connection, file_id: UUID) -> File:
    for file in find_files(connection, [file_id]):
        return file
    raise NotFound("file")


def list_files(
    connection: Connection, workspace_id: UUID, window: Window, search: str | None = None
) -> Page[File]:
    listed = select(files).filter_by(workspace_id=workspace_id).where(*has_words(files.c.name, search))
    rows, cursor = page(connection, listed, files.c.id, window)
    return Page[File](items=[File.model_validate(row) for row in rows], next=cursor)


def delete_file(connection: Connection, file_id: UUID) -> None:
    if not connection.execute(delete(files).filter_by(id=file_id)).rowcount:
        raise NotFound("file")


def delete_files(connection: Connection, workspace_id: UUID) -> None:
    connection.execute(delete(files).filter_by(workspace_id=workspace_id))


def choose_files(
    connection: Connection, workspace_id: UUID, file_ids: Sequence[UUID] | None
) -> list[Content]:
    """The named files of a workspace, or all of them."""
    chosen = select(*files.c[*Content._fields]).filter_by(workspace_id=workspace_id)
    if file_ids is not None:
        chosen = chosen.where(files.c.id == any_(cast(file_ids, ARRAY(Uuid))))
    contents = [Content(*row) for row in connection.execute(chosen.limit(MAX_RUN_FILES + 1))]
    if file_ids is not None and len(contents) < len(set(file_ids)):
        raise NotFound("file in this workspace")
    if len(contents) > MAX_RUN_FILES:
        raise Invalid(f"A run takes at most {MAX_RUN_FILES:,} files. Choose some with file_ids.")
    return contents


def attach_files(
    connection: Connection, workspace_id: UUID, run_id: UUID, contents: Sequence[Content]
) -> None:
    if contents:
        query(connection, "attach_files", workspace_id=workspace_id, run_id=run_id, **_columns(contents))


def files_of_run(connection: Connection, run_id: UUID) -> list[Content]:
    return sorted(Content(**row) for row in query(connection, "files_of_run", run_id=run_id))


def attach_blobs(connection: Connection, workspace_id: UUID, run_id: UUID, hashes: Sequence[str]) -> None:
    """Keep these blobs for as long as the run exists."""
    if rows := [{"workspace_id": workspace_id, "run_id": run_id, "sha256": sha256} for sha256 in hashes]:
        connection.execute(insert(run_blobs).on_conflict_do_nothing(), rows)


def blobs_of_run(connection: Connection, run_id: UUID) -> list[str]:
    return list(connection.scalars(select(run_blobs.c.sha256).filter_by(run_id=run_id)))


def run_keeps(connection: Connection, run_id: UUID, sha256: str) -> bool:
    return bool(connection.scalar(select(run_blobs.c.sha256).filter_by(run_id=run_id, sha256=sha256)))
