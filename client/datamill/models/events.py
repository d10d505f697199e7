"""A run's events, and the payload that each type carries."""

from datetime import datetime
from typing import Any, ClassVar, Literal

from datamill.models.base import Resource
from datamill.models.results import ScriptResult
from datamill.models.runs import Budget, Pending, RunError, Status


class Event(Resource):
    seq: int
    type: str
    at: datetime
    data: dict[str, Any]


class Events(Resource):
    """With `more`, ask again after the last `seq`."""

    events: list[Event]
    more: bool


class Payload(Resource):
    type: ClassVar[str]


class RunQueued(Payload):
    type = "run.queued"
    kind: str
    phase: str


class StepFinished(Payload):
    """`cost_usd` is the run's total so far."""

    type = "step.finished"
    number: int
    phase: str
    round: int
    next_phase: str | None
    seconds: float
    cost_usd: float


class RunWaiting(Payload):
    type = "run.waiting"
    reason: str
    seconds: float


class RunSpawned(Payload):
    type = "run.spawned"
    children: int


class RunPaused(Payload):
    type = "run.paused"


class RunResumed(Payload):
    type = "run.resumed"


class RunNeedsHuman(Payload, Pending):
    type = "run.needs_human"


class RunDecided(Payload):
    type = "run.decided"
    approve: bool
    note: str | None
    budget: Budget


class RunRetried(Payload):
    type = "run.retried"


class RunFinished(Payload):
    type = "run.finished"
    status: Status
    stop_reason: str
    error: RunError | None = None


class FilesSelected(Payload):
    """How many of the run's files the model is shown. `warnings` names those that could not be read."""

    type = "files.selected"
    shown: int
    total: int
    method: Literal["all", "words", "words_and_meaning"]
    warnings: list[str]


class PlanUpdated(Payload):
    type = "plan.updated"
    steps: list[str]
    dropped: list[str] = []


class CodeWritten(Payload):
    type = "code.written"
    code: str
    repair: int = 0


class ScriptFinished(Payload, ScriptResult):
    """Long output and results are shortened; the journal has them whole."""

    type = "script.finished"


class VerdictGiven(Payload):
    type = "verdict.given"
    verdict: Literal["sufficient", "insufficient", "unanswerable"]
    reason: str
    anomalies: list[str]
