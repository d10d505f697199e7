"""The planner, the writer and the critic: what each is asked, and what is taken from its reply."""

from collections.abc import Callable
from typing import Any

from agents import figures
from agents.effects import AskModel
from agents.machine import Ports
from agents.roles import Malformed, Parsed, consult, tag, templates, text
from agents.task import graph, guards
from agents.task.state import Task
from datamill.models.tasks import Judgement, Node

PROMPTS = templates("agents.task")
MAX_TOKENS = 8000
REJECTIONS_BEFORE_STRONGER = 2


def request(role: str, state: Task, ports: Ports, **values: Any) -> AskModel:
    stuck = len(state.rejected) >= REJECTIONS_BEFORE_STRONGER
    given = {"guidance": ports.guidance, "anomalies": state.anomalies, **values}
    return AskModel(
        role=role,
        tier=state.tier or ("strong" if stuck else "standard"),
        system=PROMPTS.get_template("system.md").render(instructions=state.instructions),
        context=state.context,
        body=PROMPTS.get_template(f"{role}.md").render(dict(state), **given),
        max_tokens=MAX_TOKENS,
    )


def planner(state: Task, ports: Ports, money: float, too_dear: float | None = None) -> list[Node]:
    succeeded = [action.node.id for action in state.having("succeeded")]
    offer = {"tools": [tool.info for tool in guards.offered(state)], "sub_task_usd": guards.SUB_TASK_USD}
    asked = request("planner", state, ports, money=money, too_dear=too_dear, **offer)
    return consult(ports.perform, asked, lambda reply: graph.parse(reply, state.by_id, succeeded))


def writer(state: Task, ports: Ports) -> str:
    return _ask("writer", state, ports, lambda reply: text(reply, "output"))


def critic(state: Task, ports: Ports) -> tuple[list[Judgement], str | None]:
    """A judgement of each criterion, and any question for a person."""
    return _ask("critic", state, ports, lambda reply: _judgements(reply, state.criteria))


def unsupported(state: Task, ports: Ports) -> list[str]:
    """Where no tool gave evidence, the output is the model's own writing and only the critic judges it."""
    if not (evidence := [action.output or "" for action in state.having("succeeded")]):
        return []
    given = [state.objective, *state.criteria, *ports.guidance, *(fact.text for fact in state.recalled.facts)]
    sources = [*given, *(each.replace("\\n", "\n") for each in evidence)]
    calls = [str(value) for action in state.actions for value in action.node.arguments.values()]
    return figures.unsupported(state.output or "", sources, calls)


def _ask(role: str, state: Task, ports: Ports, parse: Callable[[str], Parsed]) -> Parsed:
    return consult(ports.perform, request(role, state, ports), parse)


def _judgements(reply: str, criteria: list[str]) -> tuple[list[Judgement], str | None]:
    judgements = []
    for number, criterion in enumerate(criteria, 1):
        judged = tag(reply, f"criterion_{number}")
        if (met := text(judged, "met").lower()) not in ("yes", "no"):
            raise Malformed(f"The <met> of criterion {number} must be yes or no.")
        judgements.append(Judgement(criterion=criterion, met=met == "yes", reason=text(judged, "reason")))
    return judgements, (tag(reply, "question").strip() or None) if "<question>" in reply else None
