"""A workspace's facts and verified scripts, and the search that narrows them and its past runs for recall."""

import hashlib
import math
import operator
from collections.abc import Collection, Sequence
from functools import reduce
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import ARRAY, Connection, Select, Text, Uuid, any_, case, cast, delete, func, select, text

from datamill.models.base import Page
from datamill.models.memories import Memory, MemoryKind
from store.database import query
from store.encoding import storable
from store.errors import NotFound
from store.files import Content
from store.ids import new_id
from store.paging import Window, page
from store.tables import memories, runs

CANDIDATES = 200
SAMPLE = 2000  # The newest texts, which tell how common a word is.

_MEMORIES = select(*memories.c[*Memory.model_fields])


class NewMemory(NamedTuple):
    kind: MemoryKind
    text: str
    run_id: UUID | None = None
    origins: Sequence[Content] = ()  # Deleting one of these files deletes the memory.
    code: str | None = None
    files: Sequence[str] = ()
    shapes: Sequence[str] = ()

    @property
    def digest(self) -> str:
        return hashlib.sha256(
            repr([self.kind, self.text.casefold().split(), *self.shapes]).encode()
        ).hexdigest()


def add(connection: Connection, workspace_id: UUID, new: NewMemory) -> Memory | None:
    """Safe to repeat. None for a script that read a file which has since been deleted.

    A script replaces an older one for the same question and shapes. A person's fact replaces a run's.
    """
    same = {"workspace_id": workspace_id, "digest": new.digest}
    if new.kind == "script" or not new.run_id:
        older = delete(memories).filter_by(**same).where(memories.c.run_id.is_distinct_from(new.run_id))
        connection.execute(older)
    row = storable({name: value for name, value in new._asdict().items() if name != "origins"})
    origins = {"names": [each.name for each in new.origins], "hashes": [each.sha256 for each in new.origins]}
    needs = len(new.origins) if new.kind == "script" else 0
    query(connection, "remember", id=new_id(), needs=needs, **same, **row, **origins)
    return next(iter(_read(connection, _MEMORIES.filter_by(**same))), None)


def list_memories(
    connection: Connection, workspace_id: UUID, window: Window, kind: MemoryKind | None
) -> Page[Memory]:
    listed = _MEMORIES.filter_by(workspace_id=workspace_id, **({"kind": kind} if kind else {}))
    rows, cursor = page(connection, listed, memories.c.id, window, descending=True)
    return Page[Memory](items=[Memory.model_validate(row) for row in rows], next=cursor)


def delete_memory(connection: Connection, memory_id: UUID) -> None:
    if not connection.execute(delete(memories).filter_by(id=memory_id)).rowcount:
        raise NotFound("memory")


def has_any(connection: Connection, workspace_id: UUID) -> bool:
    return bool(connection.scalar(select(memories.c.id).filter_by(workspace_id=workspace_id).limit(1)))


def facts_version(connection: Connection, workspace_id: UUID) -> str:
    """It changes when a fact is saved or deleted."""
    summed = select(func.sum(func.hashtextextended(memories.c.digest, 0))).select_from(memories)
    return str(connection.scalar(summed.filter_by(workspace_id=workspace_id, kind="fact")))


def likely_facts(connection: Connection, workspace_id: UUID, needles: Sequence[str]) -> list[Memory]:
    facts = select(memories.c.id, memories.c.text).filter_by(workspace_id=workspace_id, kind="fact")
    return _whole(connection, _likely(connection, facts, needles))


def likely_scripts(
    connection: Connection, workspace_id: UUID, needles: Sequence[str], shapes: Collection[str]
) -> list[Memory]:
    """Only those that read no file of another shape."""
    present = cast(sorted(shapes), ARRAY(Text))
    scripts = (
        select(memories.c.id, memories.c.text)
        .filter_by(workspace_id=workspace_id, kind="script")
        .where(memories.c.shape == any_(present))
        .where((func.cardinality(memories.c.shapes) == 1) | memories.c.shapes.op("<@")(present))
    )
    return _whole(connection, _likely(connection, scripts, needles))


def likely_runs(connection: Connection, workspace_id: UUID, needles: Sequence[str]) -> dict[UUID, str]:
    """The titles of roots that have ended."""
    ended = select(runs.c.id, runs.c.title.label("text")).filter_by(workspace_id=workspace_id, parent_id=None)
    return _likely(connection, ended.where(text("finished_at IS NOT NULL")), needles)


def _likely(connection: Connection, texts: Select[Any], needles: Sequence[str]) -> dict[UUID, str]:
    """All the texts if they are few. Else those that hold the rarest of the needles, then the newest."""
    columns = texts.selected_columns
    newest = connection.execute(texts.order_by(columns.id.desc()).limit(CANDIDATES + 1)).all()
    if len(newest) <= CANDIDATES or not needles:
        return {row.id: row.text for row in newest}
    lowered = texts.with_only_columns(func.lower(columns.text))
    sample = connection.scalars(lowered.order_by(columns.id.desc()).limit(SAMPLE)).all()
    rarity = {
        each: math.log((len(sample) + 2) / (1 + sum(each in one for one in sample))) for each in needles
    }
    # The offset keeps Postgres from lowering each text again for every needle.
    every = texts.add_columns(func.lower(columns.text).label("lowered")).offset(0).subquery()
    weights = (case((func.strpos(every.c.lowered, each) > 0, rarity[each]), else_=0.0) for each in needles)
    score = reduce(operator.add, weights)
    best = select(every.c.id, every.c.text).order_by(score.desc(), every.c.id.desc()).limit(CANDIDATES)
    return {row.id: row.text for row in connection.execute(best)}


def _whole(connection: Connection, ids: Collection[UUID]) -> list[Memory]:
    """The newest first, so that they win a tie."""
    chosen = _MEMORIES.where(memories.c.id == any_(cast(list(ids), ARRAY(Uuid))))
    return _read(connection, chosen.order_by(memories.c.id.desc())) if ids else []


def _read(connection: Connection, chosen: Select[Any]) -> list[Memory]:
    return [Memory.model_validate(row) for row in connection.execute(chosen).mappings()]
