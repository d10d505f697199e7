"""When one run of a tree meets what would stop them all, the tree waits or asks as a whole."""

from uuid import UUID

from agents.effects import StepFailed
from datamill.models.events import Event, RunWaiting
from datamill.models.runs import Pending
from llm.errors import RetryLater
from store import runs, steering
from store.database import Connection
from workers import budgets
from workers.budgets import Spent
from workers.services import Services


def hold_tree(services: Services, root_id: UUID, cause: RetryLater | Spent | StepFailed) -> None:
    if event := services.database.call(_hold, root_id, cause):
        services.broker.publish([(root_id, [event])])


def _hold(connection: Connection, root_id: UUID, cause: RetryLater | Spent | StepFailed) -> Event | None:
    if isinstance(cause, Spent):
        return steering.hold_for_person(connection, root_id, cause.pending, cause.limit)
    if isinstance(cause, StepFailed):
        pending = Pending(
            reason=cause.error.code, message=f"{cause.error.message} Then approve, to continue."
        )
        return steering.hold_for_person(connection, root_id, pending)
    root = runs.get_run(connection, root_id)
    if root.usage.seconds >= (limit := root.budget.max_seconds or 0):
        told = f"The run has used its {limit:g} seconds, and is still waiting. {cause}"
        return steering.hold_for_person(connection, root_id, budgets.reached("max_seconds", told))
    return steering.hold_for_time(connection, root_id, RunWaiting(reason=str(cause), seconds=cause.seconds))
