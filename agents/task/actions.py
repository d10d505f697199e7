"""Starting a plan's nodes as children, and taking in what they gave."""

from typing import Any

from agents.clipping import as_json, clip
from agents.declared import items_of
from agents.effects import ReadRun
from agents.machine import Child, Ports
from agents.roles import inside
from agents.task import graph
from agents.task.state import MOST_ATTEMPTS, PASSING_FAULTS, Grant, Task
from agents.tools.call import TOOL_CALL
from agents.tools.registry import BadArguments, registry
from datamill.models.results import Artifact, Declared
from datamill.models.runs import Budget, Run, RunError
from datamill.models.tasks import Action, ToolEnded, ToolRefused

OUTPUT_CHARACTERS = 12_000
SLACK_SECONDS = 30  # So that a tool's own timeout comes before its run's.
# A model needs the findings of an analysis or a sub-task. Their workings stay in their own runs.
FINDINGS = {
    "analysis": ("answer", "verified", "answerable", "doubts", "explanation"),
    "task": ("output", "accepted", "judgements"),
}


def arguments_of(state: Task, action: Action, ports: Ports) -> dict[str, Any]:
    """Raises `BadArguments`."""

    def result_of(node_id: str) -> Any:
        run_id = state.by_id[node_id].run_id
        assert run_id, "a node is ready only when those before it have succeeded"
        result = ports.perform(ReadRun(run_id=run_id)).result or {}
        if (result.get("declared") or {}).get("truncated"):
            raise BadArguments(
                f"The result of {node_id} was too large to keep whole. Do both parts in one script."
            )
        return result

    if not action.node.tool:
        return {}
    arguments: dict[str, Any] = graph.resolved(action.node.arguments, result_of)
    registry()[action.node.tool].parse(arguments)
    return arguments


def child(state: Task, action: Action, allowance: float) -> Child:
    node = action.node
    earlier = [inside(f"{each}: {state.by_id[each].output}", "earlier_result") for each in node.after]
    if node.task:
        grant = state.model_dump(include=set(Grant.model_fields))
        given = grant | {"max_depth": state.max_depth - 1, "may_ask": False, "criteria": node.task.criteria}
        given["objective"] = "\n\n".join([node.task.objective, *earlier])
        return Child(kind="task", input=given, allowance=allowance)
    tool = registry()[node.tool or ""]
    budget = Budget(max_seconds=tool.timeout_seconds + SLACK_SECONDS)
    if tool.kind:
        given = node.arguments | {"memory": state.memory}
        given["question"] = "\n\n".join([node.arguments["question"], *earlier])
        return Child(kind=tool.kind, input=given, budget=budget, allowance=allowance)
    given = {"tool": tool.name, "arguments": node.arguments, "queue": tool.queue}
    return Child(kind=TOOL_CALL.name, input=given, budget=budget, allowance=allowance)


def refuse(action: Action, cause: RunError, ports: Ports) -> None:
    action.status, action.error = "refused", cause
    ports.emit(ToolRefused(**dict(action)))


def take_in(state: Task, action: Action, run: Run, ports: Ports) -> None:
    result = run.result or {}
    action.run_id, action.status = run.id, "succeeded" if run.status == "succeeded" else "failed"
    action.error = run.error or (RunError(code=run.status, message="") if action.status == "failed" else None)
    if action.error:
        action.error.message = clip(action.error.message or "Its run was cancelled.", OUTPUT_CHARACTERS // 4)
    else:
        shown = {name: result[name] for name in FINDINGS.get(run.kind, result)}
        action.output = clip(as_json(shown), OUTPUT_CHARACTERS)
        state.observed += [f"{action.node.id}: {each}" for each in _anomalies(result)]
    if run.kind in FINDINGS or action.node.tool == "run_python":
        named = (each | {"name": f"{action.node.id}/{each['name']}"} for each in result.get("artifacts", []))
        state.artifacts += [Artifact(**each) for each in named]
    ports.emit(ToolEnded(**dict(action)))


def to_retry(state: Task) -> list[Action]:
    """A call that an open breaker turned away was never made, so any tool may try that again."""
    return [
        action
        for action in state.having("failed")
        if action.round == state.round and action.attempts < MOST_ATTEMPTS
        if action.error and action.error.code in PASSING_FAULTS
        if action.error.code == "tool_unavailable" or registry()[action.node.tool or ""].idempotent
    ]


def _anomalies(result: dict[str, Any]) -> list[str]:
    scripted, lists = "files_read" in result, [each for each in result.values() if isinstance(each, list)]
    declared = Declared(**result["declared"]) if scripted and result.get("declared") else None
    found = {
        "Its answer is not verified.": result.get("verified") is False,
        "The script declared no result and printed nothing.": scripted
        and not (declared or result.get("stdout")),
        "The result is empty or NaN.": bool(
            declared and all(each in (None, "") for each in items_of(declared))
        ),
        "The result was too large, and is cut short.": bool(declared and declared.truncated),
        "The script read no file.": result.get("files_read") == [],
        "It found nothing.": len(lists) == len(result) and not any(lists),
    }
    return [text for text, holds in found.items() if holds]
