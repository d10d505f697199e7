"""Tasks, and the tools that they use."""

from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from datamill.models.base import Label, Prose, Request, Resource
from datamill.models.events import Payload
from datamill.models.results import Artifact, Recollection
from datamill.models.runs import RunError, RunRequest

NodeStatus = Literal["pending", "running", "succeeded", "failed", "refused", "skipped"]


class Goal(Request):
    objective: Prose
    criteria: list[Prose] = Field(min_length=1, max_length=20, description="What the output must meet.")


class TaskRequest(RunRequest, Goal):
    kind: Literal["task"] = "task"
    scopes: list[Label] = Field(default=[], max_length=100, description="With none, it has no tools.")
    profile: Label | None = None
    max_depth: int = Field(default=2, ge=0, le=4, description="How deep sub-tasks may nest.")
    memory: bool = Field(default=True, description="If false, it starts with nothing recalled.")
    model: Label | None = None


class ToolInfo(Resource):
    """`arguments` and `result` are JSON Schemas."""

    name: str
    description: str
    scope: str
    arguments: dict[str, Any]
    result: dict[str, Any]
    timeout_seconds: float
    idempotent: bool
    needs_approval: bool
    cost_usd: float


class Node(Request):
    """A tool call or a sub-task, in a plan."""

    id: str = Field(pattern=r"^[A-Za-z][\w-]{0,39}$")
    tool: Label | None = None
    arguments: dict[str, Any] = {}
    task: Goal | None = None
    after: list[str] = []


class Action(Resource):
    """What became of a node. `output` is JSON text, shortened; the run `run_id` has it whole."""

    node: Node
    round: int
    status: NodeStatus = "pending"
    attempts: int = 0
    approved: bool = False
    run_id: UUID | None = None
    output: str | None = None
    error: RunError | None = None


class Judgement(Resource):
    criterion: str
    met: bool
    reason: str


class TaskResult(Resource):
    """Only an `accepted` output has met every criterion in the critic's judgement."""

    output: str | None = None
    accepted: bool = False
    judgements: list[Judgement] = []
    anomalies: list[str] = []
    actions: list[Action] = []
    artifacts: list[Artifact] = []
    memories: list[Recollection] = []


class Planned(Payload):
    type = "task.planned"
    nodes: list[Node]
    estimated_cost_usd: float


class ToolCalled(Payload, Action):
    type = "tool.called"


class ToolEnded(Payload, Action):
    type = "tool.ended"


class ToolRefused(Payload, Action):
    type = "tool.refused"


class Judged(Payload):
    type = "task.judged"
    accepted: bool
    judgements: list[Judgement]
    anomalies: list[str]


class Adapted(Payload):
    type = "task.adapted"
    choice: Literal["retry", "replan", "escalate"]
    reason: str
