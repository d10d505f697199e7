"""What a task carries from step to step, which is its working memory."""

from pydantic import BaseModel

from agents.memory.effects import Recalled
from config.models import Tier
from datamill.models.results import Artifact
from datamill.models.tasks import Action, Judgement, TaskResult

MOST_ATTEMPTS = 3
PASSING_FAULTS = ("tool_error", "tool_timeout", "tool_unavailable")


class Grant(BaseModel):
    """What a task may use. A sub-task gets its parent's, less what needs a person."""

    scopes: list[str] = []
    allowed_tools: list[str] | None = None
    max_depth: int = 2
    may_ask: bool = True
    memory: bool = True
    instructions: str | None = None
    tier: Tier | None = None


class Task(Grant):
    objective: str
    criteria: list[str]

    context: str | None = None  # the blob with the files' descriptions and passages
    recalled: Recalled = Recalled()
    round: int = 0
    actions: list[Action] = []  # of every round
    artifacts: list[Artifact] = []
    retrying: bool = False
    observed: list[str] = []  # anomalies in this round's results

    output: str | None = None
    unsupported: list[str] = []  # the output's figures that no evidence has
    judgements: list[Judgement] = []
    question: str | None = None  # what the critic wants a person to answer
    rejected: list[str] = []  # fingerprints of the rounds that were not accepted

    @property
    def accepted(self) -> bool:
        return bool(self.judgements) and all(each.met for each in self.judgements) and not self.unsupported

    @property
    def anomalies(self) -> list[str]:
        invented = f"The output has figures that are in no evidence: {', '.join(self.unsupported)}."
        return [*self.observed, invented] if self.unsupported else self.observed

    @property
    def by_id(self) -> dict[str, Action]:
        return {action.node.id: action for action in self.actions}

    def having(self, status: str) -> list[Action]:
        return [action for action in self.actions if action.status == status]

    @property
    def ready(self) -> list[Action]:
        done = {action.node.id for action in self.having("succeeded")}
        return [action for action in self.having("pending") if done.issuperset(action.node.after)]

    def as_result(self) -> TaskResult:
        shown = {name: getattr(self, name) for name in TaskResult.model_fields if name != "memories"}
        return TaskResult(**shown, memories=self.recalled.facts)
