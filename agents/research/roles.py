"""The generator of sub-questions and the writer: what each is asked, and what is taken from its reply."""

import re
from urllib.parse import quote

from agents.analysis import roles as analysis
from agents.analysis.charts import charts_in
from agents.effects import AskModel
from agents.machine import Ports
from agents.research.report import why_a_gap
from agents.research.state import Research
from agents.roles import Malformed, consult, tag, templates, text

PROMPTS = templates("agents.research")
PROMPTS.globals |= {
    "why_a_gap": why_a_gap,
    "charts": lambda part: [quote(chart.name, errors="replace") for chart in charts_in(part.artifacts)],
}
WRITER_SYSTEM = PROMPTS.get_template("writer_system.md").render()
FEWEST_AT_FIRST = 2
MOST_A_REFINEMENT = 4
QUESTION_CHARACTERS = 2000
REPORT_TOKENS = 16_000


def most_questions(state: Research, first: bool) -> int:
    return state.breadth if first else min(state.breadth, MOST_A_REFINEMENT)


def generator(state: Research, ports: Ports) -> list[str]:
    """It has the analyses' own prefix, so its call fills the cache before they all start at once."""
    first = not state.sub_questions
    fewest, most = FEWEST_AT_FIRST if first else 0, most_questions(state, first)
    request = AskModel(
        role="generator",
        tier="standard",
        system=analysis.SYSTEM,
        context=state.context,
        body=_body("generator", state, ports, fewest=fewest, most=most),
        max_tokens=analysis.PROSE_TOKENS,
    )
    asked = [each.question for each in state.sub_questions]
    return consult(ports.perform, request, lambda reply: _new_questions(reply, asked, fewest))[:most]


def writer(state: Research, ports: Ports) -> str:
    """It sees verified answers only: no file, no output, and nothing that a gap came up with."""
    body = _body("writer", state, ports)
    request = AskModel(
        role="writer", tier="standard", system=WRITER_SYSTEM, body=body, max_tokens=REPORT_TOKENS
    )
    return consult(ports.perform, request, lambda reply: text(reply, "report"))


def _body(role: str, state: Research, ports: Ports, **values: int) -> str:
    return PROMPTS.get_template(f"{role}.md").render(
        dict(state), verified=state.having("verified"), gaps=state.gaps, guidance=ports.guidance, **values
    )


def _new_questions(reply: str, asked: list[str], fewest: int) -> list[str]:
    listed = tag(reply, "sub_questions")
    found = [" ".join(each.split()) for each in re.findall("<ask>(.*?)</ask>", listed, re.DOTALL)]
    if not found and listed.strip(" \n.").lower() not in ("", "none"):
        raise Malformed("Each sub-question must stand in its own <ask>...</ask>.")
    if any(len(each) > QUESTION_CHARACTERS for each in found):
        raise Malformed(f"A sub-question may have {QUESTION_CHARACTERS} characters at most.")
    seen, new = {"", *map(str.casefold, asked)}, []
    for question in found:
        if question.casefold() not in seen:
            seen.add(question.casefold())
            new.append(question)
    if len(new) < fewest:
        raise Malformed(f"It needs at least {fewest} different sub-questions.")
    return new
