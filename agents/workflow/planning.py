"""From a definition, its variables and its profiles to the plan that a run follows."""

import re
from collections.abc import Mapping

from agents.workflow.delegates import AGENTS
from agents.workflow.patterns import AT_ONCE, Layout, Place, Steps, Unrunnable, lay_out
from agents.workflow.state import PlannedStep, Repeat, Workflow
from datamill.models.workflows import DEFAULT_SIGNALS, Definition, LoopConfig, Profile, WorkflowStep

VARIABLE = re.compile(r"\{\{ *(\w[\w.-]*) *\}\}")
MAX_CHARACTERS = 2_000_000


def make_plan(
    definition: Definition,
    variables: Mapping[str, str],
    profiles: Mapping[str, Profile],
    title: str | None = None,
) -> Workflow:
    layout, steps = check(definition), steps_of(definition)
    _check_variables(steps, variables)
    config = definition.loop_config
    limit = definition.swarm_config.worker_concurrency_limit if definition.swarm_config else None
    return Workflow(
        title=title or f"{definition.pattern}: {', '.join(step.name for step in steps)}"[:200],
        pattern=definition.pattern,
        steps=[_planned(step, layout[step.id], variables, _profile(step, profiles)) for step in steps],
        at_once=limit or AT_ONCE.get(definition.pattern),
        repeat=_repeat(config, steps[0]) if config else None,
        iteration=1 if config else None,
    )


def check(definition: Definition) -> Layout:
    """All that can be told without the variables and the profiles."""
    layout = lay_out(definition)
    for step in steps_of(definition):
        if step.assigned_agent and step.assigned_agent not in AGENTS:
            raise Unrunnable(
                f"Step {step.id!r} is assigned to {step.assigned_agent!r}, but there is no such agent. "
                f"Choose {', '.join(AGENTS)}, or leave assignedAgent out for a plain model call."
            )
        signals = definition.loop_config and definition.loop_config.completion_signals
        if signals and signals != DEFAULT_SIGNALS and not _can_signal(step):
            raise Unrunnable(
                f"Step {step.id!r} is assigned to {step.assigned_agent}, whose output cannot end with "
                "a signal. Leave completionSignals out."
            )
    return layout


def steps_of(definition: Definition) -> Steps:
    """A loop may name its agent and its profile in loopConfig."""
    if not (config := definition.loop_config):
        return definition.steps
    shared = config.model_dump(include={"assigned_agent", "agent_profile"}, exclude_none=True)
    return [step.model_copy(update=shared) for step in definition.steps]


def _planned(
    step: WorkflowStep, place: Place, variables: Mapping[str, str], profile: Profile | None
) -> PlannedStep:
    return PlannedStep(
        id=step.id,
        name=step.name,
        prompt=VARIABLE.sub(lambda match: variables[match[1]], step.prompt),
        stage=place.stage,
        sees=[other.id for other in place.sees],
        role=place.role,
        requires_approval=step.requires_approval,
        agent=step.assigned_agent,
        instructions=profile.instructions if profile else None,
        tier=profile.model_tier if profile else None,
        allowed_tools=profile.allowed_tools if profile else None,
    )


def _profile(step: WorkflowStep, profiles: Mapping[str, Profile]) -> Profile | None:
    if not (name := step.agent_profile):
        return None
    if name not in profiles:
        raise Unrunnable(f"Step {step.id!r} names the profile {name!r}, which is not saved. Save it first.")
    if step.assigned_agent and not AGENTS[step.assigned_agent].has_tools and profiles[name].model_tier:
        raise Unrunnable(
            f"Step {step.id!r} is given to {step.assigned_agent}, which chooses its own model tiers, "
            f"but the profile {name!r} sets one. Use a profile that has only instructions."
        )
    return profiles[name]


def _can_signal(step: WorkflowStep) -> bool:
    return not step.assigned_agent or AGENTS[step.assigned_agent].can_signal


def _repeat(config: LoopConfig, step: WorkflowStep) -> Repeat:
    return Repeat(
        max_iterations=config.max_iterations,
        max_seconds=config.time_budget_ms / 1000 if config.time_budget_ms else None,
        signals=[signal.strip() for signal in config.completion_signals if _can_signal(step)],
    )


def _check_variables(steps: Steps, variables: Mapping[str, str]) -> None:
    unused, size = set(variables), 0
    for step in steps:
        names = VARIABLE.findall(step.prompt)
        if missing := [name for name in names if name not in variables]:
            raise Unrunnable(f"Step {step.id!r} uses the variable {missing[0]!r}. Give it a value.")
        unused.difference_update(names)
        size += len(step.prompt) + sum(len(variables[name]) for name in names)
        if size > MAX_CHARACTERS:
            raise Unrunnable(
                f"With their variables, the prompts pass {MAX_CHARACTERS:,} characters at step {step.id!r}. "
                "Upload long text as a file."
            )
    if unused:
        name = min(unused)
        raise Unrunnable(f"No prompt holds {{{{{name}}}}}, so the variable {name!r} is unused. Leave it out.")
