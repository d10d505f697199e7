"""Each way that a run can move, as the change to commit."""

from typing import Any, Protocol
from uuid import UUID

from agents.kinds import KINDS
from agents.machine import Kind, Spawn
from datamill.models.events import RunFinished, RunNeedsHuman, RunSpawned, RunWaiting
from datamill.models.runs import Budget, Pending, RunError, Status
from store.commits import Change, NewChild
from store.leases import Claimed
from store.runs import NewRun
from store.schedule import Schedule

TITLE_CHARACTERS = 200


class Fenced(Protocol):
    @property
    def id(self) -> UUID: ...
    @property
    def ancestors(self) -> list[UUID]: ...
    @property
    def fence(self) -> int: ...


def move(run: Fenced, schedule: Schedule, **columns: Any) -> Change:
    return Change(id=run.id, ancestors=run.ancestors, fence=run.fence, schedule=schedule, **columns)


def end(
    run: Fenced,
    status: Status,
    reason: str,
    result: dict[str, Any] | None = None,
    error: RunError | None = None,
) -> Change:
    finished = RunFinished(status=status, stop_reason=reason, error=error)
    return move(run, "done", status=status, stop_reason=reason, result=result, error=error, events=[finished])


def fail(run: Fenced, error: RunError, result: dict[str, Any] | None = None) -> Change:
    return end(run, "failed", error.code, result, error)


def ask(run: Claimed, reason: str, message: str, so_far: dict[str, Any] | None) -> Change:
    if not run.may_ask:
        return fail(run, RunError(code=reason, message=message), so_far)
    asking = {
        "status": "needs_human",
        "stop_reason": reason,
        "pending": Pending(reason=reason, message=message),
    }
    return move(
        run, "person", result=so_far, events=[RunNeedsHuman(reason=reason, message=message)], **asking
    )


def wait(run: Fenced, seconds: float, reason: str) -> Change:
    return move(run, "timer", due_in=seconds, events=[RunWaiting(reason=reason, seconds=seconds)])


def spawn(run: Claimed, outcome: Spawn) -> Change:
    inherited = {name: getattr(run, name) for name in Budget.model_fields}
    children = [
        NewChild(
            **dict(new_run(KINDS[child.kind], child.input, limits(inherited, child.budget), run.model)),
            may_ask=outcome.may_ask and run.may_ask,
            files=child.files,
        )
        for child in outcome.children
    ]
    return move(run, "children", children=children, events=[RunSpawned(children=len(children))])


def limits(defaults: dict[str, Any], budget: Budget) -> dict[str, Any]:
    return defaults | budget.model_dump(exclude_none=True)


def new_run(kind: Kind[Any], given: dict[str, Any], budget: dict[str, Any], model: str | None) -> NewRun:
    state = kind.state.model_validate(given)
    name, phase = next(iter(kind.phases.items()))
    return NewRun(
        kind=kind.name,
        title=" ".join(kind.title(state)[: TITLE_CHARACTERS * 4].split())[:TITLE_CHARACTERS],
        input=given,
        model=model,
        phase=name,
        queue=phase.queue,
        state=state.model_dump(mode="json"),
        state_version=kind.version,
        **budget,
    )
