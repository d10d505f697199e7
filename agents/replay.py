"""The `replay` kind: derives a run again from its journal, with no model call."""

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from agents.clipping import as_json
from agents.effects import Effect, ReplayRun, Response, RunScript, StepFailed
from agents.machine import Finish, Kind, Outcome, Phase, Ports
from datamill.models.results import Difference, ReplayResult, ScriptResult
from datamill.models.runs import Call, Step

Execute = Callable[[RunScript], ScriptResult]
Stored = tuple[dict[str, Any], int]
SHOWN_CHARACTERS = 400


class Differs(Exception):
    def __init__(self, where: str, recorded: Any, replayed: Any) -> None:
        texts = [value if isinstance(value, str) else as_json(value) for value in (recorded, replayed)]
        alike = sum(1 for _ in takewhile(bool, map(str.__eq__, *texts)))
        start = max(0, alike - SHOWN_CHARACTERS // 4)
        self.where = where
        self.recorded, self.replayed = (text[start : start + SHOWN_CHARACTERS] for text in texts)


def replay(kind: Kind[Any], steps: Iterable[Step], present: Stored, execute: Execute | None) -> ReplayResult:
    """`present` is the state after the last step. With `execute`, scripts run again and must agree."""
    count = 0
    for count, (step, after) in enumerate(_with_state_after(steps, present), 1):
        try:
            _replay_step(kind, step, after, execute)
        except Differs as differs:
            difference = Difference(step=step.number, phase=step.phase, **vars(differs))
            return ReplayResult(identical=False, steps=count, difference=difference)
    return ReplayResult(identical=True, steps=count)


def _with_state_after(steps: Iterable[Step], present: Stored) -> Iterator[tuple[Step, Stored]]:
    previous = None
    for step in steps:
        if previous:
            yield previous, (step.state, step.state_version)
        previous = step
    if previous:
        yield previous, present


def _replay_step(kind: Kind[Any], step: Step, after: Stored, execute: Execute | None) -> None:
    if step.outcome["type"] == "interrupted":
        return  # It was cut off from outside and left the state as it was.
    if step.phase not in kind.phases:
        raise Differs("phase", step.phase, None)
    calls = list(step.calls)
    state = kind.load(step.state, step.state_version)
    ports = Ports(lambda effect: _answer(effect, calls.pop(0) if calls else None, execute), step.guidance)
    try:
        outcome = kind.phases[step.phase].work(state, ports)
    except StepFailed as failed:
        _compare("outcome.error", step.outcome.get("error"), failed.error.model_dump())
    else:
        _compare("outcome", step.outcome, outcome.model_dump(mode="json"))
        _compare("state", kind.load(*after).model_dump(mode="json"), state.model_dump(mode="json"))
    _compare("calls", [call.effect for call in calls], [])


def _answer(effect: Effect[Response], call: Call | None, execute: Execute | None) -> Response:
    name = type(effect).__name__
    if not call or call.effect != name:
        raise Differs("calls", call and call.effect, name)
    _compare(f"{name}.request", call.request, effect.model_dump(mode="json"))
    if call.error:
        raise StepFailed(call.error.code, call.error.message)
    if execute and isinstance(effect, RunScript):
        _compare(
            f"{name}.response", _lasting(call.response), _lasting(execute(effect).model_dump(mode="json"))
        )
    return effect.parse(call.response)


def _lasting(result: dict[str, Any]) -> dict[str, Any]:
    """Warnings name library versions, and workbooks and PDFs hold the time that they were written."""
    return result | {"stderr": "", "artifacts": [artifact["name"] for artifact in result["artifacts"]]}


def _compare(where: str, recorded: Any, replayed: Any) -> None:
    if recorded == replayed:
        return
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        for key in recorded | replayed:
            _compare(f"{where}.{key}", recorded.get(key), replayed.get(key))
    raise Differs(where, recorded, replayed)


class Replay(BaseModel):
    run_id: UUID
    execute: bool


def compare(state: Replay, ports: Ports) -> Outcome:
    return Finish(result=ports.perform(ReplayRun(run_id=state.run_id, execute=state.execute)).model_dump())


REPLAY = Kind(
    name="replay",
    state=Replay,
    phases={"compare": Phase("compute", compare)},
    title=lambda state: f"Replay of {state.run_id}",
)
