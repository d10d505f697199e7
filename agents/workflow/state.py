"""What a workflow is to do, and what it carries from step to step."""

from typing import Any

from pydantic import BaseModel

from config.models import Tier
from datamill.models.results import Artifact
from datamill.models.workflows import Agent, Pattern, StepResult, StepStatus, WorkflowResult

# The state is journalled with every step, so a loop that kept all its outputs would grow quadratically.
KEPT_ITERATIONS = 10


class PlannedStep(BaseModel):
    """A step with its variables and profile filled in. It is given the outputs of the steps in `sees`."""

    id: str
    name: str
    prompt: str
    stage: int  # Stages run in order, and the steps of one stage side by side.
    sees: list[str] = []
    role: str = "step"
    requires_approval: bool = False
    agent: Agent | None = None
    instructions: str | None = None
    tier: Tier | None = None


class Repeat(BaseModel):
    max_iterations: int
    max_seconds: float | None
    signals: list[str]


class Plan(BaseModel):
    """A run's input. It refers to nothing that can be edited later."""

    title: str
    pattern: Pattern
    steps: list[PlannedStep]
    at_once: int | None = None
    repeat: Repeat | None = None

    @property
    def reads_files(self) -> bool:
        return any(step.agent for step in self.steps)


class Workflow(Plan):
    ended: list[StepResult] = []
    artifacts: dict[str, list[Artifact]] = {}  # by step
    unverified: list[str] = []
    spawned: bool = False  # whether there are children to collect

    approved: dict[str, list[str]] = {}  # by step, with the approver's note
    heard: int = 0  # how much guidance there was when approval was last asked for
    notes: list[int] = []  # the places in the guidance that are one step's alone

    iteration: int | None = None
    seconds: float = 0  # of all iterations

    def model_dump(self, **options: Any) -> dict[str, Any]:
        """Most fields are at their defaults, and every step would pay to store them twice."""
        return super().model_dump(**options | {"exclude_defaults": True})

    @property
    def results(self) -> dict[str, StepResult]:
        """By step; in a loop, of this iteration."""
        return {result.id: result for result in self.ended if result.iteration == self.iteration}

    @property
    def due(self) -> list[PlannedStep]:
        """What is left of the first stage that is not complete."""
        done = {result.id for result in self.results.values() if result.status == "succeeded"}
        left = [step for step in self.steps if step.id not in done]
        stage = min((step.stage for step in left), default=None)
        return [step for step in left if step.stage == stage]

    @property
    def unapproved(self) -> list[PlannedStep]:
        return [step for step in self.due if step.requires_approval and step.id not in self.approved]

    def record(self, result: StepResult) -> None:
        self.ended.append(result)
        if result.verified is False and result.id not in self.unverified:
            self.unverified.append(result.id)
        if self.repeat:
            self.seconds += result.seconds or 0
            del self.ended[:-KEPT_ITERATIONS]

    def as_result(self, output: str | None = None) -> WorkflowResult:
        waiting = self.unapproved
        statuses: dict[str, StepStatus] = {
            step.id: "needs_approval" if waiting else "started" for step in waiting or self.due
        }
        results = self.results
        present = [
            results.get(step.id)
            or StepResult(
                id=step.id, name=step.name, iteration=self.iteration, status=statuses.get(step.id, "pending")
            )
            for step in self.steps
        ]
        return WorkflowResult(
            pattern=self.pattern,
            output=output,
            steps=[result for result in self.ended if result.iteration != self.iteration] + present,
            unverified=self.unverified,
            artifacts=[artifact for each in self.artifacts.values() for artifact in each],
        )
