"""What a step is given: its prompt, earlier outputs, its profile and a person's guidance."""

from collections.abc import Sequence

from agents.effects import AskModel, Perform, ReadRun
from agents.roles import templates
from agents.workflow.delegates import output_of
from agents.workflow.state import PlannedStep, Workflow
from datamill.models.workflows import StepResult

PROMPTS = templates("agents.workflow")
SYSTEM = PROMPTS.get_template("system.md").render()
OUTPUT_TOKENS = 16_000  # A model's thinking counts towards these.


def request(state: Workflow, step: PlannedStep, perform: Perform) -> AskModel:
    context = _context(state, step, perform)
    return AskModel(
        role=step.role,
        tier=step.tier or "standard",
        system=_joined(SYSTEM, step.instructions),
        body=f"{context}\n\nYour task:\n{step.prompt}" if context else step.prompt,
        max_tokens=OUTPUT_TOKENS,
    )


def whole_input(state: Workflow, step: PlannedStep, perform: Perform) -> str:
    """For an agent or an approver, neither of whom has a system prompt to hold the instructions."""
    return _joined(step.prompt, step.instructions, _context(state, step, perform))


def guidance_for(state: Workflow, step: PlannedStep, guidance: Sequence[str]) -> list[str]:
    """What was said to the whole run, and the note of this step's approver."""
    for_others = set(state.notes).difference(state.approved.get(step.id, []))
    return [text for at, text in enumerate(guidance) if at not in for_others]


def whole_output(result: StepResult, perform: Perform) -> str:
    if result.output_omitted and result.run_id:
        return output_of(perform(ReadRun(run_id=result.run_id))).text
    assert result.output is not None, "the state keeps what a step that is left will see"
    return result.output


def _context(state: Workflow, step: PlannedStep, perform: Perform) -> str:
    seen = [(result, whole_output(result, perform)) for result in state.seen_by(step)]
    heirs = [other.name for other in state.steps if other.role in ("executor", "worker")]
    given = {"seen": seen, "heirs": heirs, "repeat": state.repeat, "iteration": state.iteration}
    return PROMPTS.get_template("context.md").render(step=step, **given).strip()


def _joined(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))
