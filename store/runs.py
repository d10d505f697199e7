"""Making, reading and deleting runs."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import Connection, RowMapping, Select, bindparam, delete, func, literal, select

from datamill.models.base import Page
from datamill.models.events import RunQueued
from datamill.models.runs import Budget, Run, RunSummary, Status, Usage
from store.database import query
from store.encoding import encoded
from store.errors import Conflict, NotFound, Overloaded
from store.ids import new_id
from store.paging import Window, has_words, page
from store.tables import runs

_BUDGET = list(Budget.model_fields)
_SUMMARY = [name for name in [*RunSummary.model_fields, *Usage.model_fields] if name != "usage"]
_WHOLE = [name for name in [*Run.model_fields, *Usage.model_fields, *Budget.model_fields] if name in runs.c]


class NewRun(BaseModel):
    """The columns that a root and a child are both made with."""

    id: UUID = Field(default_factory=new_id)
    kind: str
    title: str
    input: dict[str, Any]
    model: str | None
    phase: str
    queue: str
    state: dict[str, Any]
    state_version: int
    guidance: list[str] = []
    max_rounds: int
    max_steps: int
    max_cost_usd: float
    max_seconds: float


class Idempotency(NamedTuple):
    idempotency_key: str
    request_digest: str


class Stored(NamedTuple):
    """The engine's side of a run, which users do not see."""

    state: dict[str, Any]
    state_version: int
    steps: int
    files_of: UUID


def add_root(
    connection: Connection,
    user_id: UUID,
    workspace_id: UUID,
    run: NewRun,
    idempotency: Idempotency | None = None,
    forked_from: UUID | None = None,
    traceparent: str | None = None,
    most_queued: float = math.inf,
) -> Run:
    """Refuses a run past `most_queued`, and one whose key was used before. The caller must then roll back."""
    record = vars(run) | (idempotency._asdict() if idempotency else {})
    record |= {"user_id": user_id, "workspace_id": workspace_id}
    record |= {"forked_from": forked_from, "traceparent": traceparent}
    queued = RunQueued(kind=run.kind, phase=run.phase).model_dump_json()
    added = query(connection, "add_root", run=encoded(record).decode(), queued=queued)
    if not added or added[0]["queued_before"] >= most_queued:
        raise Overloaded(
            f"You have {most_queued:,} runs queued, which is the limit. Wait, or cancel some.", 10
        )
    return Run.model_validate(_nested(added[0]) | {"input": run.input})


def find_submitted(connection: Connection, user_id: UUID, idempotency: Idempotency) -> UUID | None:
    """The run that this key made before."""
    submitted = select(runs.c.id, runs.c.request_digest).filter_by(user_id=user_id)
    row = connection.execute(submitted.filter_by(idempotency_key=idempotency.idempotency_key)).first()
    if row and row.request_digest != idempotency.request_digest:
        raise Conflict("This Idempotency-Key was used for a different request. Use a new key.")
    return row and row.id


def _nested(row: Mapping[Any, Any]) -> dict[str, Any]:
    flat = dict(row)
    return flat | {"usage": flat, "budget": {name: flat.get(name) for name in _BUDGET}}


@cache
def _by_id(*columns: str) -> Select[Any]:
    return select(*runs.c[*columns]).where(runs.c.id == bindparam("id"))


def _row(connection: Connection, run_id: UUID, columns: list[str]) -> RowMapping:
    row = connection.execute(_by_id(*columns), {"id": run_id}).mappings().first()
    if not row:
        raise NotFound("run")
    return row


def get_run(connection: Connection, run_id: UUID) -> Run:
    return Run.model_validate(_nested(_row(connection, run_id, _WHOLE)))


def find_runs(connection: Connection, run_ids: Sequence[UUID]) -> list[Run]:
    """In the order given, less any that are gone."""
    rows = connection.execute(select(*runs.c[*_WHOLE]).where(runs.c.id.in_(run_ids))).mappings()
    return sorted((Run.model_validate(_nested(row)) for row in rows), key=lambda run: run_ids.index(run.id))


def get_summary(connection: Connection, run_id: UUID) -> RunSummary:
    return RunSummary.model_validate(_nested(_row(connection, run_id, _SUMMARY)))


def get_stored(connection: Connection, run_id: UUID) -> Stored:
    return Stored(**_row(connection, run_id, list(Stored._fields)))


def list_runs(
    connection: Connection,
    workspace_id: UUID,
    window: Window,
    *,
    parent_id: UUID | None = None,
    status: Status | None = None,
    kind: str | None = None,
    search: str | None = None,
) -> Page[RunSummary]:
    """A workspace's roots, newest first, or one run's children, in order."""
    wanted: dict[str, Any] = {"kind": kind} if kind else {}
    if status:  # Written in, so that the plan knows a rare status from a common one.
        wanted["status"] = literal(status, literal_execute=True)
    listed = select(*runs.c[*_SUMMARY]).filter_by(workspace_id=workspace_id, parent_id=parent_id, **wanted)
    listed = listed.where(*has_words(runs.c.title, search))
    rows, cursor = page(connection, listed, runs.c.id, window, descending=parent_id is None)
    return Page[RunSummary](items=[RunSummary.model_validate(_nested(row)) for row in rows], next=cursor)


def last_children(connection: Connection, run_id: UUID) -> list[Run]:
    """The children of a run's latest spawn, in the order that they were given."""
    latest = select(func.max(runs.c.spawned_in)).filter_by(parent_id=run_id).correlate(None).scalar_subquery()
    children = select(*runs.c[*_WHOLE]).filter_by(parent_id=run_id, spawned_in=latest).order_by(runs.c.turn)
    return [Run.model_validate(_nested(row)) for row in connection.execute(children).mappings()]


def delete_run(connection: Connection, run_id: UUID) -> None:
    run = get_summary(connection, run_id)
    if run.parent_id:
        raise Conflict("This run is part of another. Delete its root instead.")
    if not connection.execute(delete(runs).filter_by(id=run_id, schedule="done")).rowcount:
        raise Conflict(f"The run is {run.status}. Cancel it before you delete it.")
