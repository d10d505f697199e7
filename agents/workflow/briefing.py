"""What a step is given: its prompt, earlier outputs, its profile and a person's guidance."""

from collections.abc import Sequence

from agents.effects import AskModel
from agents.roles import templates
from agents.workflow.state import PlannedStep, Workflow
from datamill.models.workflows import StepResult

PROMPTS = templates("agents.workflow")
SYSTEM = PROMPTS.get_template("system.md").render()
OUTPUT_TOKENS = 16_000  # A model's thinking counts towards these.


def task(state: Workflow, step: PlannedStep) -> str:
    """The prompt, after the outputs that it builds on."""
    heirs = [other.name for other in state.steps if other.role in ("executor", "worker")]
    return PROMPTS.get_template("step.md").render(
        step=step, seen=_seen(state, step), next_names=heirs, repeat=state.repeat, iteration=state.iteration
    )


def whole_input(state: Workflow, step: PlannedStep) -> str:
    """For an agent or an approver, neither of whom has a system prompt to hold the instructions."""
    return "\n\n".join(filter(None, [step.instructions, task(state, step)]))


def request(state: Workflow, step: PlannedStep) -> AskModel:
    return AskModel(
        role=step.role,
        tier=step.tier or "standard",
        system="\n\n".join(filter(None, [SYSTEM, step.instructions])),
        body=task(state, step),
        max_tokens=OUTPUT_TOKENS,
    )


def guidance_for(state: Workflow, step: PlannedStep, guidance: Sequence[str]) -> list[str]:
    """What was said to the whole run, and the note of this step's approver."""
    general = [text for at, text in enumerate(guidance) if at not in state.notes]
    return general + state.approved.get(step.id, [])


def _seen(state: Workflow, step: PlannedStep) -> list[StepResult]:
    if state.iteration:
        return [result for result in state.ended if result.iteration == state.iteration - 1]
    results = state.results
    return [results[other.id] for other in state.steps if other.id in step.sees]
