"""Claiming a run, keeping the claim, and reserving money under it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel
from sqlalchemy import Connection

from store.database import query
from store.schedule import Flag

Key = tuple[UUID, int]  # A run and a dispatch number: one message, and the lease that it gave.


class Claimed(BaseModel):
    """A run as its worker knows it."""

    id: UUID
    workspace_id: UUID
    ancestors: list[UUID]
    files_of: UUID
    kind: str
    model: str | None
    phase: str
    state: dict[str, Any]
    state_version: int
    guidance: list[str]
    may_ask: bool
    priority: int
    dispatch: int
    fence: int
    lost_leases: int
    flag: Flag | None
    max_rounds: int
    max_steps: int
    max_cost_usd: float
    max_seconds: float
    capped: bool
    traceparent: str | None
    rounds: int
    steps: int
    seconds: float
    cost_usd: float
    reserved_usd: float

    @property
    def lineage(self) -> list[UUID]:
        return [*self.ancestors, self.id]


class Offer(NamedTuple):
    """`unspent` is what the root's budget has left, open reservations aside."""

    granted: float | None
    unspent: float
    limit: float


def claim(
    connection: Connection,
    run_id: UUID,
    dispatch: int,
    queue: str,
    seconds: float,
    versions: Mapping[str, int],
) -> Claimed | None:
    """None for a stale or repeated message, and for a state that is newer than `versions` can read."""
    wanted = {"id": run_id, "dispatch": dispatch, "queue": queue, "versions": json.dumps(versions)}
    rows = query(connection, "claim", seconds=seconds, **wanted)
    return Claimed.model_validate(rows[0]) if rows else None


def renew(connection: Connection, held: Sequence[Key], seconds: float) -> dict[Key, Flag | None]:
    """The flag that binds each run whose lease still stands."""
    ids, numbers = map(list, zip(*held, strict=True))
    rows = query(connection, "renew", ids=ids, dispatches=numbers, seconds=seconds)
    return {(row["id"], row["dispatch"]): row["flag"] for row in rows}


def reserve(connection: Connection, run: Claimed, need: float, wish: float) -> Offer | None:
    """Raise the run's reservation to `wish`, or at least to `need`. None when the lease is lost."""
    lease = {"id": run.id, "fence": run.fence, "lineage": run.lineage}
    rows = query(connection, "reserve", need=need, wish=wish, **lease)
    return Offer(**rows[0]) if rows else None
