"""A run as its user sees it, with the progress that is worked out when asked for and not at every step."""

from uuid import UUID

from agents.kinds import KINDS
from datamill.models.runs import Run
from store import items, runs
from store.database import Connection


def view_run(connection: Connection, run_id: UUID) -> Run:
    run = runs.get_run(connection, run_id)
    if run.kind == "batch":  # Its files end, and are reviewed, between its steps and after them.
        run.result = (run.result or {}) | items.count_items(connection, run_id).model_dump()
    elif run.status != "succeeded" and (kind := KINDS.get(run.kind)) and kind.shows_progress:
        stored = runs.get_stored(connection, run_id)
        if stored.state_version <= kind.version:  # In mid-upgrade, a worker may be newer than this process.
            run.result = kind.result_so_far(kind.load(stored.state, stored.state_version))
    return run
