"""The roles of the loop: what each is asked, and what is taken from its reply."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, cast, get_args

from agents.analysis.charts import charts_in
from agents.analysis.state import Analysis
from agents.effects import AskModel
from agents.machine import Ports
from agents.roles import Malformed, Parsed, consult, fenced, tag, templates, text
from config.models import Tier
from datamill.models.results import Artifact

PROMPTS = templates("agents.analysis")
SYSTEM = PROMPTS.get_template("system.md").render()
CODE_TOKENS = 12_000  # A model's thinking counts towards these.
PROSE_TOKENS = 8000
SETBACKS_BEFORE_STRONGER = 2

Judgement = Literal["sufficient", "insufficient", "unanswerable"]


class Verdict(NamedTuple):
    judgement: Judgement
    reason: str


class Draft(NamedTuple):
    answer: str
    explanation: str


def prober(state: Analysis, ports: Ports) -> str:
    return _ask("analyzer", state, ports, _script, max_tokens=CODE_TOKENS, tier="cheap")


def planner(state: Analysis, ports: Ports) -> str:
    return _ask("planner", state, ports, lambda reply: text(reply, "step"))


def coder(state: Analysis, ports: Ports) -> str:
    return _ask("coder", state, ports, _script, max_tokens=CODE_TOKENS)


def debugger(state: Analysis, ports: Ports) -> str:
    return _ask("debugger", state, ports, _script, max_tokens=CODE_TOKENS)


def verifier(state: Analysis, ports: Ports, anomalies: list[str]) -> Verdict:
    charts = charts_in(state.attempt.output.artifacts)
    return _ask("verifier", state, ports, _verdict, images=charts, anomalies=anomalies)


def router(state: Analysis, ports: Ports) -> int:
    """How many of the plan's steps to keep."""
    return _ask("router", state, ports, lambda reply: _steps_kept(reply, len(state.plan)))


def finalizer(
    state: Analysis, ports: Ports, refused: Draft | None = None, doubts: list[str] | None = None
) -> Draft:
    return _ask("finalizer", state, ports, _draft, refused=refused, doubts=doubts)


def _ask(
    role: str,
    state: Analysis,
    ports: Ports,
    parse: Callable[[str], Parsed],
    *,
    max_tokens: int = PROSE_TOKENS,
    tier: Tier | None = None,
    images: list[Artifact] | None = None,
    **values: Any,
) -> Parsed:
    body = PROMPTS.get_template(f"{role}.md").render(dict(state), guidance=ports.guidance, **values)
    request = AskModel(
        role=role,
        tier=tier or ("strong" if state.setbacks >= SETBACKS_BEFORE_STRONGER else "standard"),
        system=SYSTEM,
        context=state.context,
        body=body,
        images=images or [],
        max_tokens=max_tokens,
    )
    return consult(ports.perform, request, parse)


def _script(reply: str) -> str:
    return fenced(reply, "code") + "\n"


def _verdict(reply: str) -> Verdict:
    judgement = text(reply, "verdict").lower()
    if judgement not in get_args(Judgement):
        raise Malformed("Its <verdict> must be sufficient, insufficient or unanswerable.")
    return Verdict(cast(Judgement, judgement), text(reply, "reason"))


def _steps_kept(reply: str, steps: int) -> int:
    route = text(reply, "route").lower()
    if route == "add":
        return steps
    if (drop := re.fullmatch(r"drop (?:step )?([0-9]{1,5})", route)) and 1 <= int(drop[1]) <= steps:
        return int(drop[1]) - 1
    raise Malformed(f"Its <route> must be `add`, or `drop N` with N from 1 to {steps}.")


def _draft(reply: str) -> Draft:
    # An empty answer is the right one when the question asks for a list and nothing qualifies.
    return Draft(tag(reply, "answer").strip(), text(reply, "explanation"))
