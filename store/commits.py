"""The one statement that moves runs: state, journal, events, money, children and joins together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from pydantic_core import from_json
from sqlalchemy import Connection

from datamill.models.events import Event, Payload, RunQueued
from datamill.models.runs import Entry, Pending, RunError, Spending, Status
from store.database import query
from store.encoding import encoded
from store.runs import NewRun
from store.schedule import Flag, Schedule


class NewChild(NewRun):
    may_ask: bool
    capped: bool = False
    schedule: Schedule
    files: list[str] | None  # names among the parent's files; None for all of them


@dataclass(kw_only=True)
class Change:
    """It applies only while the run's fence is `fence`. A field that is None leaves its column alone."""

    id: UUID
    ancestors: list[UUID]
    fence: int
    schedule: Schedule
    due_in: float | None = None
    status: Status | None = None
    phase: str | None = None
    queue: str | None = None
    state: dict[str, Any] | None = None
    state_version: int | None = None
    rounds: int | None = None
    lost_leases: int | None = None
    result: dict[str, Any] | None = None
    # These three go with a new status, and are replaced also by None.
    stop_reason: str | None = None
    error: RunError | None = None
    pending: Pending | None = None
    # What the run still has reserved afterwards. None forfeits the reservation.
    reserved_usd: float | None = 0
    # These are added.
    seconds: float = 0
    spending: Spending = field(default_factory=Spending)
    step: Entry | None = None  # The statement adds the state that the run had until now.
    events: list[Payload] = field(default_factory=list)
    children: list[NewChild] = field(default_factory=list)


class Committed(NamedTuple):
    user_id: UUID
    fence: int
    dispatch: int
    flag: Flag | None
    events: list[Event]


def commit(connection: Connection, changes: Sequence[Change]) -> dict[UUID, Committed]:
    """Apply changes to different runs. A stale one is left out of the answer and changes nothing."""
    touched = {run_id for change in changes for run_id in (change.id, *change.ancestors)}
    rows = query(
        connection, "commit", changes=encoded(list(map(_record, changes))).decode(), touched=list(touched)
    )
    by_id = {change.id: change for change in changes}
    committed = {}
    for row in rows:
        run_id, at, last = row.pop("id"), row.pop("at"), row.pop("last_seq")
        told = by_id[run_id].events
        events = [
            Event(seq=seq, at=at, type=each.type, data=from_json(encoded(each)))
            for seq, each in enumerate(told, last - len(told) + 1)
        ]
        committed[run_id] = Committed(**row, events=events)
    return committed


def _record(change: Change) -> dict[str, Any]:
    children = [
        {**vars(child), "queued": RunQueued(kind=child.kind, phase=child.phase), "position": position}
        for position, child in enumerate(change.children, 1)
    ]
    events = [{"type": payload.type, "data": payload} for payload in change.events]
    return vars(change) | vars(change.spending) | {"events": events, "children": children}
