"""The patterns. Each lays a definition's steps out in stages, and says what every step is given."""

from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from datamill.models.workflows import MAX_BRANCHES, Definition, Pattern, WorkflowStep

Steps = Sequence[WorkflowStep]

AT_ONCE: dict[Pattern, int] = {"parallel": 3, "swarm": 2}


class Unrunnable(Exception):
    """The definition cannot be run as it is written. The message is for its author."""


class Place(NamedTuple):
    stage: int
    sees: Steps = ()
    role: str = "step"


Layout = dict[str, Place]


def sequence(steps: Steps) -> Layout:
    return {step.id: Place(at, steps[:at][-1:]) for at, step in enumerate(steps)}


def planner_executor(steps: Steps) -> Layout:
    planner, *executors = steps
    if not executors:
        raise Unrunnable(f"Step {planner.id!r} writes a plan that no step carries out. Add a step after it.")
    layout = {step.id: Place(at + 1, [planner, steps[at]], "executor") for at, step in enumerate(executors)}
    return layout | {planner.id: Place(0, role="planner")}


def loop(steps: Steps) -> Layout:
    if len(steps) > 1:
        raise Unrunnable(f"Step {steps[1].id!r} would never run, since a loop repeats one step. Remove it.")
    return sequence(steps)


def parallel(steps: Steps) -> Layout:
    branches = [step for step in steps if not step.depends_on]
    if len(branches) == len(steps):
        raise Unrunnable(
            f"Step {steps[-1].id!r} is a branch like all the others, and none merges them. "
            "Add a synthesis step whose dependsOn lists the branches."
        )
    synthesis, *others = (step for step in steps if step.depends_on)
    if others:
        raise Unrunnable(
            f"Steps {synthesis.id!r} and {others[0].id!r} both have dependsOn, "
            "but a parallel workflow has one synthesis step. Keep it on one."
        )
    for branch in branches:
        if branch.id not in synthesis.depends_on:
            raise Unrunnable(
                f"Step {synthesis.id!r} merges every branch, so add {branch.id!r} to its dependsOn."
            )
    return _side_by_side(branches, Place(0)) | {synthesis.id: Place(1, branches)}


def swarm(steps: Steps) -> Layout:
    if len(steps) < 3:
        raise Unrunnable(
            f"Step {steps[0].id!r} has no worker to brief. "
            "A swarm has a mayor first, a refinery last, and at least one worker between them."
        )
    mayor, *workers, refinery = steps
    ends = {mayor.id: Place(0, role="mayor"), refinery.id: Place(2, steps[:-1], "refinery")}
    return ends | _side_by_side(workers, Place(1, [mayor], "worker"))


PATTERNS: dict[Pattern, Callable[[Steps], Layout]] = {
    "sequence": sequence,
    "planner-executor": planner_executor,
    "checkpoint": sequence,
    "loop": loop,
    "parallel": parallel,
    "swarm": swarm,
}


def lay_out(definition: Definition) -> Layout:
    """A step sees what its pattern gives it and what it depends on, in the definition's order."""
    _check_dependencies(definition.steps)
    _check_configs(definition)
    layout = PATTERNS[definition.pattern](definition.steps)
    for step in definition.steps:
        for other in step.depends_on:
            if layout[other].stage >= layout[step.id].stage:
                raise Unrunnable(
                    f"Step {step.id!r} depends on {other!r}, which the pattern {definition.pattern} "
                    "does not run before it. Change the order, or remove the dependency."
                )
        wanted = {*(other.id for other in layout[step.id].sees), *step.depends_on}
        sees = [other for other in definition.steps if other.id in wanted]
        layout[step.id] = layout[step.id]._replace(sees=sees)
    return layout


def _side_by_side(steps: Steps, place: Place) -> Layout:
    if len(steps) > MAX_BRANCHES:
        raise Unrunnable(
            f"Step {steps[MAX_BRANCHES].id!r} is past the limit of {MAX_BRANCHES} branches or workers."
        )
    return {step.id: place for step in steps}


def _check_dependencies(steps: Steps) -> None:
    graph: dict[str, list[str]] = {}
    for step in steps:
        if step.id in graph:
            raise Unrunnable(f"Two steps have the id {step.id!r}. Give each its own.")
        graph[step.id] = step.depends_on
    for step in steps:
        if unknown := [other for other in step.depends_on if other not in graph]:
            raise Unrunnable(f"Step {step.id!r} depends on {unknown[0]!r}, but no step has that id.")
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = " -> ".join(map(repr, error.args[1]))
        raise Unrunnable(f"The steps {cycle} form a cycle. Remove one of those dependencies.") from None


def _check_configs(definition: Definition) -> None:
    pattern, config, first = definition.pattern, definition.loop_config, definition.steps[0]
    if definition.swarm_config and pattern not in AT_ONCE:
        raise Unrunnable(f"swarmConfig has no effect on the pattern {pattern}. Remove it.")
    if config and pattern != "loop":
        raise Unrunnable(f"loopConfig has no effect on the pattern {pattern}. Remove it.")
    if pattern == "loop" and not config:
        raise Unrunnable(f"Step {first.id!r} would repeat without end. Add loopConfig with maxIterations.")
    if config:
        for key, own, shared in [
            ("assignedAgent", first.assigned_agent, config.assigned_agent),
            ("agentProfile", first.agent_profile, config.agent_profile),
        ]:
            if own and shared and own != shared:
                raise Unrunnable(f"Step {first.id!r} and loopConfig disagree on {key}. Keep one.")
