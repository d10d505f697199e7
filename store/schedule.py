"""Which runs go to the workers, and when.

A run's `schedule` says what it is waiting for:

    gated     a sibling to end, since only so many may be under way
    backlog   room in its user's window
    sent      a worker to take its message; after `due_at` the sweeper looks for that message
    leased    its worker's next commit; after `due_at` the lease is lost
    timer     `due_at`
    children  its `open_children` to reach zero
    person    a decision
    done      nothing
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, Literal, NamedTuple
from uuid import UUID

from sqlalchemy import ARRAY, Connection, Uuid, any_, cast, delete, func, select, text, update

from store.database import query
from store.tables import runs, users, workers

Schedule = Literal["gated", "backlog", "sent", "leased", "timer", "children", "person", "done"]
Flag = Literal["cancel", "pause", "person", "wait"]  # SQL takes the least as the strongest.

MESSAGE_SECONDS = 3.0
WORKER_SECONDS = 4.0


class Dispatch(NamedTuple):
    """A run that is owed a message."""

    id: UUID
    dispatch: int
    kind: str
    phase: str
    queue: str
    priority: int
    parent_id: UUID | None = None


class Stalled(NamedTuple):
    id: UUID
    ancestors: list[UUID]
    fence: int
    dispatch: int
    schedule: Schedule
    lost_leases: int


def release(connection: Connection, user_ids: Collection[UUID]) -> list[Dispatch]:
    """Fill these users' windows from their backlogs."""
    rows = query(connection, "release", users=list(user_ids), seconds=MESSAGE_SECONDS)
    return sorted(Dispatch(**row) for row in rows)


def users_with_backlog(connection: Connection) -> list[UUID]:
    waiting = select(runs.c.id).where(runs.c.user_id == users.c.id, text("schedule = 'backlog'")).limit(1)
    return list(connection.scalars(select(users.c.id).where(waiting.scalar_subquery().is_not(None))))


def overdue(connection: Connection) -> list[Stalled]:
    active = text("schedule IN ('sent', 'leased', 'timer')")
    rows = connection.execute(select(*runs.c[*Stalled._fields]).where(active, runs.c.due_at < func.now()))
    return [Stalled._make(row) for row in rows]


def keep_waiting(connection: Connection, run_ids: Collection[UUID]) -> None:
    """These runs' messages are still in the queue, so look for them again later."""
    named = select(runs.c.id).where(runs.c.id == any_(cast(list(run_ids), ARRAY(Uuid))))
    free = named.filter_by(schedule="sent").with_for_update(skip_locked=True, key_share=True)
    later = func.now() + timedelta(seconds=MESSAGE_SECONDS)
    connection.execute(update(runs).where(runs.c.id.in_(free)).values(due_at=later))


def cancellable(connection: Connection, limit: int, under: UUID | None = None) -> list[Stalled]:
    """Runs under a cancel flag that no worker holds and no child keeps open."""
    return [Stalled(**row) for row in query(connection, "cancellable", limit=limit, under=under)]


def charge_parents(connection: Connection, seconds: float) -> dict[UUID, float]:
    """Count these seconds for every run that has a descendant at work. Gives the roots past their limits."""
    return {
        row["id"]: row["max_seconds"]
        for row in query(connection, "charge_parents", seconds=seconds)
        if row["out_of_time"]
    }


def running_parents(connection: Connection, kind: str) -> dict[UUID, float]:
    """What each has cost so far."""
    waiting = select(runs.c.id, runs.c.cost_usd).where(text("schedule = 'children'"))
    return dict(connection.execute(waiting.filter_by(kind=kind, status="running")).all())


def heartbeat(connection: Connection, worker_id: UUID, queue: str, slots: int) -> bool:
    """Count this worker's slots for a while longer. True when it is the oldest, which sweeps."""
    worker = {"id": worker_id, "queue": queue, "slots": slots}
    return any(row["oldest"] for row in query(connection, "heartbeat", seconds=WORKER_SECONDS, **worker))


def retire(connection: Connection, worker_id: UUID) -> None:
    gone = workers.c.expires_at < func.now() - timedelta(hours=1)
    connection.execute(delete(workers).where((workers.c.id == worker_id) | gone))


def live_slots(connection: Connection) -> dict[str, int]:
    live = select(workers.c.queue, func.sum(workers.c.slots)).where(workers.c.expires_at > func.now())
    return dict(connection.execute(live.group_by(workers.c.queue)).all())


def gauges(connection: Connection, queues: Collection[str]) -> list[dict[str, Any]]:
    return query(connection, "gauges", queues=list(queues))
