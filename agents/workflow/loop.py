"""The workflow's state machine. Every pattern is a row of stages, and a loop repeats its only one.

step ─┬─ one model call ──────┬─> step ... ─> finish      (a loop's steps are `iterate`, a round each)
      └─ (spawn) ─> gather ───┘
Before a stage, for each of its flagged steps: (ask) ─> approved
"""

from typing import Any

from agents.effects import Clock
from agents.machine import Ask, Finish, Go, Kind, Limits, Outcome, Phase, Ports, always
from agents.workflow import briefing, executors
from agents.workflow.branch import BRANCH
from agents.workflow.delegates import AGENTS
from agents.workflow.signals import without_signal
from agents.workflow.state import Repeat, Workflow
from datamill.models.runs import Budget, RunError
from datamill.models.workflows import StepResult

SECONDS_A_STEP = 60
ENGINE_STEPS_A_STEP = 3  # approved, step and gather
FAILURES_NAMED = 3


def step(state: Workflow, ports: Ports) -> Outcome:
    """A run starts here, so its first stage may yet need an approval or a round of its own."""
    return _on_to_the_stage(state, ports) if state.repeat or state.unapproved else carry_out(state, ports)


def carry_out(state: Workflow, ports: Ports) -> Outcome:
    state.forget_failures()  # This may be a retry.
    first, *others = state.due
    if others or first.agent:
        return executors.fan_out(state, ports)
    return _after_the_stage(state, ports, executors.call(state, first, ports))


def gather(state: Workflow, ports: Ports) -> Outcome:
    """A retry of the run comes here again, with no children to gather."""
    if not state.spawned:
        return _on_to_the_stage(state, ports)
    return _after_the_stage(state, ports, executors.take_in(state, ports))


def approved(state: Workflow, ports: Ports) -> Outcome:
    """Only an approval leads here, since a denial cancels the run."""
    asked = state.unapproved
    assert asked
    state.approved[asked.id] = list(range(state.heard, len(ports.guidance)))
    state.notes += state.approved[asked.id]
    return _on_to_the_stage(state, ports)


def budget(state: Workflow, defaults: Limits, _files: int) -> Budget:
    """Repeating a step earns no more money, so a loop that runs away meets a person."""
    iterations = state.repeat.max_iterations if state.repeat else 1
    steps = iterations * len(state.steps)
    scale = 1 + sum(AGENTS[each.agent].budgets for each in state.steps if each.agent)
    allowed = (state.repeat.max_seconds or 0) if state.repeat else 0
    return Budget(
        max_rounds=min(defaults.max_rounds + iterations, 10_000) if state.repeat else None,
        max_steps=min(defaults.max_steps + ENGINE_STEPS_A_STEP * steps, 1_000_000),
        max_cost_usd=min(defaults.max_cost_usd * scale, 1_000_000),
        max_seconds=min(defaults.max_seconds * scale + max(SECONDS_A_STEP * steps, allowed), 100_000_000),
    )


def _on_to_the_stage(state: Workflow, ports: Ports) -> Outcome:
    if not (flagged := state.unapproved):
        return Go(then="iterate" if state.repeat else "step")
    state.heard = len(ports.guidance)
    given = [briefing.whole_input(state, flagged, ports.perform)]
    given += briefing.guidance_for(state, flagged, ports.guidance)
    heading = f"Step {_label(flagged.id, state.iteration)}, {flagged.name}, needs approval. Its input is:"
    return Ask(reason="approval", message="\n\n".join([heading, *given]), then="approved")


def _after_the_stage(state: Workflow, ports: Ports, clock: Clock) -> Outcome:
    if failed := [result for result in state.ended if result.error]:
        return _finish(state, None, "error", _error(failed))
    if state.repeat:
        if stop := _stop(state, state.repeat, ports, clock):
            return stop
        state.iteration, state.approved = (state.iteration or 0) + 1, {}
    elif not state.left:
        return _finish(state, state.ended[-1].output, "completed")
    state.slim()
    return _on_to_the_stage(state, ports)


def _stop(state: Workflow, repeat: Repeat, ports: Ports, clock: Clock) -> Finish | None:
    *earlier, last = state.ended
    if (work := without_signal(last.output or "", repeat.signals)) is not None:
        if not work and earlier:  # A bare signal says that the work before it stands.
            work = briefing.whole_output(earlier[-1], ports.perform)
        return _finish(state, work, "agent_signaled")
    if last.iteration == repeat.max_iterations:
        return _finish(state, last.output, "max_iterations")
    if repeat.max_seconds and clock.seconds >= repeat.max_seconds:
        return _finish(state, last.output, "time_budget")
    return None


def _finish(state: Workflow, output: str | None, reason: str, error: RunError | None = None) -> Finish:
    state.slim()
    return Finish(result=state.as_result(output).model_dump(mode="json"), stop_reason=reason, error=error)


def _error(failed: list[StepResult]) -> RunError:
    errors = [(_label(each.id, each.iteration), each.error) for each in failed if each.error]
    told = [f"Step {label} failed: {error.message}" for label, error in errors[:FAILURES_NAMED]]
    more = [f"So did {len(errors) - len(told)} more."] if len(errors) > len(told) else []
    return RunError(code=errors[0][1].code, message=" ".join(told + more))


def _label(step_id: str, iteration: int | None) -> str:
    return f"{step_id!r} (iteration {iteration})" if iteration else repr(step_id)


WORKFLOW = Kind(
    name="workflow",
    state=Workflow,
    phases={
        "step": Phase("think", step),
        "iterate": Phase("think", carry_out),
        "gather": Phase("think", gather),
        "approved": Phase("think", approved),
    },
    iteration=("iterate",),
    title=lambda state: state.title,
    needs_model=always,
    needs_files=lambda state: state.needs_files,
    takes_files=lambda state: state.reads_files,
    budget=budget,
    shows_progress=True,
    work_so_far=Workflow.as_result,
)
KINDS: list[Kind[Any]] = [WORKFLOW, BRANCH]
