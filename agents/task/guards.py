"""Which tools a task may use. Every call passes here, whatever the planner was offered."""

from agents.task.state import Grant
from agents.tools.registry import Tool, registry
from datamill.models.runs import RunError
from datamill.models.tasks import Node

SUB_TASK_USD = 0.8


def offered(grant: Grant) -> list[Tool]:
    return [tool for name, tool in registry().items() if not _tool_refusal(grant, name)]


def refusal(grant: Grant, node: Node) -> RunError | None:
    if node.tool:
        return _tool_refusal(grant, node.tool)
    return None if grant.max_depth else RunError(code="too_deep", message="This task may have no sub-tasks.")


def estimate(grant: Grant, node: Node) -> float:
    return 0 if refusal(grant, node) else registry()[node.tool].cost_usd if node.tool else SUB_TASK_USD


def _tool_refusal(grant: Grant, name: str) -> RunError | None:
    if not (tool := registry().get(name)):
        return RunError(code="unknown_tool", message=f"There is no tool {name!r}.")
    if tool.scope not in grant.scopes:
        return RunError(
            code="no_scope", message=f"{name} needs the scope {tool.scope}, which this run lacks."
        )
    if grant.allowed_tools is not None and name not in grant.allowed_tools:
        return RunError(code="not_in_profile", message=f"This run's profile does not allow {name}.")
    if tool.needs_approval and not grant.may_ask:
        return RunError(code="no_approver", message=f"{name} needs approval, which only a root task can ask.")
    return None
