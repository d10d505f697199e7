"""The report: the writer's checked text, and around it what code alone may say."""

from textwrap import shorten

from agents.analysis.charts import charts_in
from agents.research import markdown
from agents.research.state import Research
from datamill.models.research import ResearchResult, SubQuestion

TITLE_CHARACTERS = 200
WHY = {
    "pending": "Its answer has not been gathered.",
    "unverified": "Its answer did not pass the checks.",
    "unanswerable": "The files cannot answer this.",
    "failed": "Its analysis failed.",
}


def result_of(state: Research) -> ResearchResult:
    """Right at any step: a verified answer that the draft does not cite is given as it is."""
    draft, verified = state.draft, state.having("verified")
    parts = [f"# {markdown.text(title(state.question))}", draft.markdown]
    if uncited := [each for each in verified if each.number not in draft.cited]:
        parts += ["## Further answers" if draft.markdown else "## Answers", *map(_answer, uncited)]
    elif not verified:
        parts.append("No sub-question has a verified answer, so there are no findings.")
    if state.gaps:
        parts += ["## Gaps", "\n".join(map(_gap, state.gaps))]
    if draft.withheld:
        parts.append("*Passages of the draft that failed the checks on citations and figures are left out.*")
    return ResearchResult(
        report="\n\n".join(filter(None, parts)) + "\n",
        sub_questions=state.sub_questions,
        gaps=[each.number for each in state.gaps],
        withheld=draft.withheld,
        artifacts=[artifact for each in verified for artifact in each.artifacts],
    )


def title(question: str) -> str:
    short = shorten(question, TITLE_CHARACTERS, placeholder="…")
    return short if short != "…" else f"{question.strip()[:TITLE_CHARACTERS]}…"


def why_a_gap(part: SubQuestion) -> str:
    return WHY[part.status] + (f" Cause: {markdown.code(part.error_code)}." if part.error_code else "")


def answer_of(part: SubQuestion) -> str:
    """Only a table is Markdown: in any other answer, a `*` or a `1.` is part of the data."""
    answer = part.answer or "(nothing qualifies)"
    return markdown.table(answer) if answer.startswith("| ") else markdown.text(answer)


def _answer(part: SubQuestion) -> str:
    charts = [markdown.picture("Chart", chart.name) for chart in charts_in(part.artifacts)]
    return "\n\n".join([f"**{markdown.text(part.question)}** [{part.number}]", answer_of(part), *charts])


def _gap(part: SubQuestion) -> str:
    return f"- {markdown.text(part.question)} [{part.number}] **{why_a_gap(part)}**"
