"""What a workflow is to do, and what it carries from step to step."""

from typing import Any

from pydantic import BaseModel, Field

from agents.workflow.delegates import AGENTS
from config.models import Tier
from datamill.models.results import Artifact
from datamill.models.workflows import Pattern, StepResult, StepStatus, WorkflowResult

# The state is journalled with every step, so one that kept every output would grow quadratically.
KEPT_ITERATIONS = 25
KEPT_CHARACTERS = 50_000


class PlannedStep(BaseModel):
    """A step with its variables and profile filled in. It is given the outputs of the steps in `sees`."""

    id: str
    name: str
    prompt: str = ""
    stage: int  # Stages run in order, and the steps of one stage side by side.
    sees: list[str] = Field(default_factory=list)
    role: str = "step"
    requires_approval: bool = False
    agent: str | None = None
    instructions: str | None = None
    tier: Tier | None = None
    allowed_tools: list[str] | None = None


class Repeat(BaseModel):
    max_iterations: int
    max_seconds: float | None
    signals: list[str]


class Workflow(BaseModel):
    """A run's input is its first state, which refers to nothing that can be edited later."""

    title: str
    pattern: Pattern
    steps: list[PlannedStep]
    scopes: list[str] = Field(default_factory=list)
    at_once: int | None = None
    repeat: Repeat | None = None
    iteration: int | None = None

    ended: list[StepResult] = Field(default_factory=list)
    artifacts: dict[str, list[Artifact]] = Field(default_factory=dict)  # by step
    unverified: list[str] = Field(default_factory=list)
    spawned: bool = False  # whether there are children to gather

    # By step, with the place of its approver's note in the guidance.
    approved: dict[str, list[int]] = Field(default_factory=dict)
    notes: list[int] = Field(default_factory=list)  # the places of all such notes, which others are not given
    heard: int = 0  # how much guidance there was when approval was last asked for

    def model_dump(self, **options: Any) -> dict[str, Any]:
        """Most fields are at their defaults, and every step would pay to store them twice."""
        options["exclude_defaults"] = True
        return super().model_dump(**options)

    @property
    def reads_files(self) -> bool:
        return any(step.agent for step in self.steps)

    @property
    def needs_files(self) -> bool:
        return any(step.agent and not AGENTS[step.agent].has_tools for step in self.steps)

    @property
    def results(self) -> dict[str, StepResult]:
        """By step; in a loop, of this iteration."""
        return {result.id: result for result in self.ended if result.iteration == self.iteration}

    @property
    def left(self) -> list[PlannedStep]:
        done = {result.id for result in self.results.values() if result.status == "succeeded"}
        return [step for step in self.steps if step.id not in done]

    @property
    def due(self) -> list[PlannedStep]:
        """What is left of the first stage that is not complete."""
        left = self.left
        stage = min((step.stage for step in left), default=None)
        return [step for step in left if step.stage == stage]

    @property
    def unapproved(self) -> PlannedStep | None:
        flagged = (step for step in self.due if step.requires_approval and step.id not in self.approved)
        return next(flagged, None)

    def seen_by(self, step: PlannedStep) -> list[StepResult]:
        """Those that have ended, of the steps whose outputs it is given."""
        if self.iteration:
            return [result for result in self.ended if result.iteration == self.iteration - 1]
        results = self.results
        return [results[other] for other in step.sees if other in results]

    def forget_failures(self) -> None:
        self.ended = [result for result in self.ended if result.status == "succeeded"]

    def record(self, step: PlannedStep, result: StepResult) -> None:
        self.ended.append(result)
        if result.verified is False and step.id not in self.unverified:
            self.unverified.append(step.id)
        if result.status == "succeeded" and not self.repeat:
            step.prompt, step.instructions = "", None  # The run's input has them.

    def slim(self) -> None:
        """Drop what only the events need keep. A child's output can be read from the child again."""
        if self.repeat:
            del self.ended[:-KEPT_ITERATIONS]
        if sum(len(result.output or "") for result in self.ended) <= KEPT_CHARACTERS:
            return
        needed = {(seen.id, seen.iteration) for step in self.left for seen in self.seen_by(step)}
        room = KEPT_CHARACTERS
        for at, result in reversed(list(enumerate(self.ended))):
            room -= len(result.output or "")
            if room < 0 and result.output and (result.run_id or (result.id, result.iteration) not in needed):
                self.ended[at] = result.model_copy(update={"output": None, "output_omitted": True})

    def as_result(self, output: str | None = None) -> WorkflowResult:
        statuses: dict[str, StepStatus] = {step.id: "started" for step in self.due} if self.spawned else {}
        if waiting := self.unapproved:
            statuses[waiting.id] = "needs_approval"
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
            iterations=self.iteration and self.iteration - bool(self.left),
            unverified=self.unverified,
            artifacts=[artifact for each in self.artifacts.values() for artifact in each],
        )
