"""Reading what a run has done: its steps and its events."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ARRAY, Connection, Uuid, any_, cast, select

from datamill.models.base import Page
from datamill.models.events import Event
from datamill.models.runs import Step
from store.errors import NotFound
from store.paging import Window, page
from store.tables import events, runs, steps


class Position(NamedTuple):
    last_seq: int
    ended: bool


def list_steps(connection: Connection, run_id: UUID, window: Window) -> Page[Step]:
    rows, cursor = page(connection, select(steps).filter_by(run_id=run_id), steps.c.number, window)
    return Page[Step](items=[Step.model_validate(row) for row in rows], next=cursor)


def get_step(connection: Connection, run_id: UUID, number: int) -> Step | None:
    row = connection.execute(select(steps).filter_by(run_id=run_id, number=number)).mappings().first()
    return Step.model_validate(row) if row else None


def list_events(connection: Connection, run_id: UUID, after: int, limit: int) -> list[Event]:
    later = select(events).filter_by(run_id=run_id).where(events.c.seq > after).order_by(events.c.seq)
    return [Event.model_validate(row) for row in connection.execute(later.limit(limit)).mappings()]


def positions(connection: Connection, run_ids: Collection[UUID]) -> dict[UUID, Position]:
    named = runs.c.id == any_(cast(list(run_ids), ARRAY(Uuid)))
    rows = connection.execute(select(runs.c.id, runs.c.last_seq, runs.c.schedule == "done").where(named))
    return {run_id: Position(last_seq, ended) for run_id, last_seq, ended in rows}


def position(connection: Connection, run_id: UUID) -> Position:
    if found := positions(connection, [run_id]).get(run_id):
        return found
    raise NotFound("run")
