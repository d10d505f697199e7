"""What a person does to a run. Each is one conditional statement, so of two that race, one wins."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, case, func, insert, literal, select, update

from datamill.models.events import (
    Event,
    Payload,
    RunDecided,
    RunNeedsHuman,
    RunPaused,
    RunResumed,
    RunRetried,
    RunWaiting,
)
from datamill.models.runs import Decision, Pending
from store.tables import Json, events, runs

_GOING = runs.c.status.in_(["queued", "running"])


def amend(
    connection: Connection, run_id: UUID, payload: Payload, *when: ColumnElement[bool], **values: Any
) -> Event | None:
    """Change a run and add the event that tells of it. None when the run is not as `when` says."""
    change = update(runs).where(runs.c.id == run_id, *when).values(last_seq=runs.c.last_seq + 1, **values)
    amended = change.returning(runs.c.workspace_id, runs.c.id, runs.c.last_seq).cte()
    told = select(amended, literal(payload.type), literal(payload.model_dump(mode="json"), Json))
    statement = insert(events).from_select(["workspace_id", "run_id", "seq", "type", "data"], told)
    row = connection.execute(statement.returning(events)).mappings().first()
    return Event.model_validate(row) if row else None


def _flagged(flag: str) -> ColumnElement[bool]:
    """With the value written in, so that a prepared plan can use the partial index."""
    return runs.c.flag == literal(flag, literal_execute=True)


def _flag(connection: Connection, run_id: UUID, flag: str | None, *when: ColumnElement[bool]) -> bool:
    return bool(connection.execute(update(runs).where(runs.c.id == run_id, *when).values(flag=flag)).rowcount)


def request_cancel(connection: Connection, run_id: UUID) -> bool:
    return _flag(connection, run_id, "cancel", runs.c.schedule != "done")


def request_pause(connection: Connection, run_id: UUID) -> bool:
    going_or_paused = _GOING | (runs.c.status == "paused")
    return _flag(connection, run_id, "pause", going_or_paused, runs.c.flag.is_distinct_from("cancel"))


def come_to_rest(connection: Connection, run_id: UUID | None = None) -> list[tuple[UUID, Event]]:
    """Mark runs paused that were asked to pause and are between steps."""
    resting = [_flagged("pause"), _GOING, runs.c.schedule != "leased"]
    run_ids = [run_id] if run_id else list(connection.scalars(select(runs.c.id).where(*resting)))
    paused = (
        (each, amend(connection, each, RunPaused(), *resting, status="paused", stop_reason="human_pause"))
        for each in run_ids
    )
    return [(each, event) for each, event in paused if event]


def withdraw_pause(connection: Connection, run_id: UUID) -> bool:
    return _flag(connection, run_id, None, runs.c.flag == "pause", _GOING)


def resume(connection: Connection, run_id: UUID) -> Event | None:
    status = case((runs.c.steps == 0, "queued"), else_="running")
    when = [runs.c.status == "paused", runs.c.flag == "pause"]
    return amend(connection, run_id, RunResumed(), *when, status=status, stop_reason=None, flag=None)


def hold_for_person(
    connection: Connection, root_id: UUID, pending: Pending, spent: float | None = None
) -> Event | None:
    """Hold a whole tree and let its root ask, unless the budget that was `spent` has been raised since."""
    asking = {"status": "needs_human", "stop_reason": pending.reason, "pending": pending.model_dump()}
    when = [runs.c.flag.is_(None) | (runs.c.flag == "wait"), runs.c.schedule == "children"]
    when += [] if spent is None else [runs.c.max_cost_usd <= spent]
    return amend(connection, root_id, RunNeedsHuman(**pending.model_dump()), *when, flag="person", **asking)


def hold_for_time(connection: Connection, root_id: UUID, waiting: RunWaiting) -> Event | None:
    """Hold a whole tree for a while, which counts towards its root's seconds."""
    when = [runs.c.flag.is_(None), runs.c.schedule == "children"]
    until = {
        "due_at": func.now() + timedelta(seconds=waiting.seconds),
        "seconds": runs.c.seconds + waiting.seconds,
    }
    return amend(connection, root_id, waiting, *when, flag="wait", **until)


def tell_while_waiting(connection: Connection, run_id: UUID, payload: Payload) -> Event | None:
    return amend(connection, run_id, payload, runs.c.schedule == "children", runs.c.status == "running")


def end_waits(connection: Connection) -> None:
    due = select(runs.c.id).where(_flagged("wait"), runs.c.due_at < func.now())
    free = due.with_for_update(skip_locked=True, key_share=True)
    connection.execute(update(runs).where(runs.c.id.in_(free)).values(flag=None))


def decide(connection: Connection, run_id: UUID, decision: Decision, seen_seq: int) -> Event | None:
    """Answer what the run was asking at `seen_seq`, never a later question."""
    values: dict[str, Any] = {"flag": "cancel"}
    if decision.approve:
        values = {
            **decision.budget.model_dump(exclude_none=True),
            "flag": None,
            "status": "running",
            **dict.fromkeys(["stop_reason", "pending"]),
            "schedule": case((runs.c.schedule == "person", "backlog"), else_=runs.c.schedule),
        }
    if decision.note:
        values["guidance"] = func.array_append(runs.c.guidance, decision.note)
    when = [
        runs.c.status == "needs_human",
        runs.c.last_seq == seen_seq,
        runs.c.flag.is_distinct_from("cancel"),
    ]
    return amend(connection, run_id, RunDecided(**dict(decision)), *when, **values)


def retry(connection: Connection, run_id: UUID, seen_seq: int) -> Event | None:
    cleared = dict.fromkeys(["stop_reason", "error", "finished_at"])
    again = {"status": "running", "schedule": "backlog", "lost_leases": 0}
    return amend(connection, run_id, RunRetried(), runs.c.last_seq == seen_seq, **cleared, **again)
