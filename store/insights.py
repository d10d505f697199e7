"""Figures about runs, worked out from their journals."""

from uuid import UUID

from sqlalchemy import Connection

from datamill.models.evaluations import Span, Summary, Trace
from store.database import query

CHILDREN_A_RUN = 200
MOST_RUNS = 2000
MOST_SPANS = 500


def summarise(connection: Connection, workspace_id: UUID, runs: int) -> Summary:
    limits = {"runs": runs, "children": CHILDREN_A_RUN, "most": MOST_RUNS}
    (found,) = query(connection, "summarise", workspace_id=workspace_id, **limits)
    return Summary.model_validate(found)


def trace(connection: Connection, run_id: UUID) -> Trace:
    rows = query(connection, "trace", run_id=run_id, most=MOST_SPANS + 1)
    return Trace(spans=[Span.model_validate(row) for row in rows[:MOST_SPANS]], more=len(rows) > MOST_SPANS)
