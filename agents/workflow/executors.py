"""The two ways to carry out a stage: one model call here, or children side by side."""

from datetime import datetime, timedelta
from typing import Any

from agents.effects import Clock, ReadChildren, ReadClock, StepFailed
from agents.machine import Child, Ports, Spawn
from agents.workflow import briefing
from agents.workflow.branch import BRANCH, Branch, write
from agents.workflow.delegates import AGENTS, output_of
from agents.workflow.state import PlannedStep, Workflow
from datamill.models.results import Artifact
from datamill.models.runs import Budget, Run, RunError
from datamill.models.workflows import StepResult, WorkflowStepEnded

CRITERION = "The output does all that the objective asks."


def call(state: Workflow, step: PlannedStep, ports: Ports) -> Clock:
    request = briefing.request(state, step, ports.perform)
    ending: dict[str, Any]
    try:
        ending = {"output": write(ports.perform, request, briefing.guidance_for(state, step, ports.guidance))}
    except StepFailed as failed:
        ending = {"error": failed.error}
    clock = ports.perform(ReadClock())
    began = clock.now - timedelta(seconds=clock.step_seconds)
    _end(state, step, ports, began, clock.now, clock.step_seconds, **ending)
    return clock


def fan_out(state: Workflow, ports: Ports) -> Spawn:
    # A loop's rounds are its iterations. Any other workflow has none, and hands that limit to its agents.
    budget = Budget(max_rounds=None if state.repeat else ports.perform(ReadClock()).budget.max_rounds)
    children = [_child(state, step, ports, budget) for step in state.due]
    state.spawned = True
    return Spawn(children=children, at_once=state.at_once, then="gather")


def take_in(state: Workflow, ports: Ports) -> Clock:
    for step, child in zip(state.due, ports.perform(ReadChildren()).runs, strict=True):
        # A branch may have waited for its turn, and says when that came.
        started_at = (child.result or {}).get("started_at", child.created_at)
        ending = _ending(state, step, child)
        _end(
            state, step, ports, started_at, child.finished_at, child.usage.seconds, run_id=child.id, **ending
        )
    state.spawned = False
    return ports.perform(ReadClock())


def _child(state: Workflow, step: PlannedStep, ports: Ports, budget: Budget) -> Child:
    guidance = briefing.guidance_for(state, step, ports.guidance)
    if step.agent:
        agent = AGENTS[step.agent]
        given: dict[str, Any] = {agent.input_field: briefing.whole_input(state, step, ports.perform)}
        if agent.has_tools:
            given |= step.model_dump(include={"tier", "allowed_tools"})
            given |= {"criteria": [CRITERION], "scopes": state.scopes, "may_ask": False}
        return Child(kind=step.agent, input=given, guidance=guidance, budget=budget)
    branch = Branch(name=step.name, request=briefing.request(state, step, ports.perform))
    return Child(kind=BRANCH.name, input=branch.model_dump(mode="json"), guidance=guidance)


def _ending(state: Workflow, step: PlannedStep, child: Run) -> dict[str, Any]:
    if child.status != "succeeded":
        return {"error": child.error or RunError(code=child.status, message=f"Its run was {child.status}.")}
    if written := (child.result or {}).get("artifacts"):
        state.artifacts[step.id] = [
            Artifact(**each | {"name": f"{step.id}/{each['name']}"}) for each in written
        ]
    else:
        state.artifacts.pop(step.id, None)  # Those of a loop's earlier iteration.
    output = output_of(child)
    return {"output": output.text, "verified": output.verified}


def _end(
    state: Workflow,
    step: PlannedStep,
    ports: Ports,
    started_at: datetime,
    finished_at: datetime | None,
    seconds: float,
    **ending: Any,
) -> None:
    result = StepResult(
        id=step.id,
        name=step.name,
        iteration=state.iteration,
        status="failed" if "error" in ending else "succeeded",
        started_at=started_at,
        finished_at=finished_at,
        seconds=round(seconds, 4),
        **ending,
    )
    state.record(step, result)
    ports.emit(WorkflowStepEnded(**vars(result)))
