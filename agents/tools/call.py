"""The `tool_call` kind: one call of one tool, as a task's child."""

from typing import Any

from pydantic import BaseModel

from agents.effects import Effect
from agents.machine import Finish, Go, Kind, Outcome, Phase, Ports, Queue


class Returned(BaseModel):
    value: dict[str, Any]


class CallTool(Effect[Returned]):
    """Within the tool's timeout and behind its breaker."""

    tool: str
    arguments: dict[str, Any]


class ToolCall(BaseModel):
    tool: str
    arguments: dict[str, Any]
    queue: Queue


def start(state: ToolCall, ports: Ports) -> Outcome:
    return Go(then=f"{state.queue}_call")


def call(state: ToolCall, ports: Ports) -> Outcome:
    return Finish(result=ports.perform(CallTool(tool=state.tool, arguments=state.arguments)).value)


TOOL_CALL = Kind(
    name="tool_call",
    state=ToolCall,
    phases={
        "start": Phase("think", start),
        "think_call": Phase("think", call),
        "compute_call": Phase("compute", call),
    },
    title=lambda state: state.tool,
)
