"""What stands between the writer's words and the reader: citations that exist, and figures that they gave."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents.analysis.charts import charts_in
from agents.research import markdown
from agents.research.evidence import Evidence, ungiven, years_in
from agents.research.passages import Passage, Span, read
from agents.research.state import Draft, Research

NEUTRAL_HEADING = "Findings"
LEAD_IN_CHARACTERS = 100
RANKS = {"heading": 0, "subheading": 1}
SENTENCE_END = re.compile(r"[.!?][^\w\s.!?]*\s|[。！？]")


class Checked(NamedTuple):
    draft: Draft
    passed: int
    faults: list[str]


class Claim(NamedTuple):
    spans: list[Span]
    cited: list[int]


def check(report: str, state: Research, guidance: Sequence[str] = ()) -> Checked:
    """A passage with a fault is left out whole, since what remained of it could mean something else."""
    checker = Checker(state, guidance)
    kept, faults = [], []
    header: Passage | None = None
    for passage in read(report):
        if passage.shape == "row" and not header:
            continue  # Its figures mean nothing without their header.
        checker.credit_chart(passage)
        fault = next(checker.faults(passage, header if passage.shape == "row" else None), None)
        if passage.shape == "header":
            header = None if fault else passage
        if not fault:
            kept.append(passage)
            continue
        faults.append(f'"{_shown(passage.spans).strip()[:120]}": {fault}')
        if passage.shape in RANKS:
            kept.append(Passage(passage.shape, [[Span("text", NEUTRAL_HEADING)]]))
    kept = _without_empty_parts(kept)
    cited = sorted({number for passage in kept for number in passage.cited})
    return Checked(Draft(markdown=markdown.write(kept), cited=cited, withheld=len(faults)), len(kept), faults)


class Checker:
    def __init__(self, state: Research, guidance: Sequence[str]) -> None:
        verified = state.having("verified")
        self._evidence = {each.number: Evidence(each) for each in verified}
        self._gaps = {each.number for each in state.gaps}
        self._owners = {chart.name: each.number for each in verified for chart in charts_in(each.artifacts)}
        # Any other figure of the user's may be a premise, which the report must not hand back as a finding.
        self._years = years_in("\n".join([state.question, *guidance]))

    def credit_chart(self, passage: Passage) -> None:
        """A caption cites the sub-question that drew the chart, whatever the writer says."""
        if owner := self._owners.get(passage.chart):
            caption = [span for span in passage.cells[0] if span.kind != "citation"]
            passage.cells = [[*caption, Span("citation", str(owner))]]

    def faults(self, passage: Passage, header: Passage | None) -> Iterator[str]:
        if passage.shape == "chart" and passage.chart not in self._owners:
            yield "No verified sub-question made this chart."
        for number in passage.cited:
            if number in self._gaps:
                yield f"[{number}] is a gap, and cannot be cited."
            elif number not in self._evidence:
                yield f"There is no sub-question [{number}]."
        for spans, cited in _claims(passage, header):
            if not cited and not _is_label(passage):
                yield "It has a finding with no citation after it."
            if figures := self._ungiven(spans, cited):
                source = f"not in the result of {cited}" if cited else "there without a citation"
                yield f"These figures are {source}: {', '.join(figures)}."

    def _ungiven(self, spans: list[Span], cited: list[int]) -> list[str]:
        sources = [each for number, each in self._evidence.items() if number in cited]
        about = sources or list(self._evidence.values())
        said = [
            Span("text", " ")
            if span.kind == "code" and any(each.names(span.text) for each in about)
            else span
            for span in spans
        ]
        return ungiven(_shown(said), sources, self._years.union(*(each.conditions for each in about)))


def _claims(passage: Passage, header: Passage | None) -> list[Claim]:
    """Each stretch of words, with the citations that follow it. A table's row is one claim."""
    if passage.shape in ("header", "row"):
        return [Claim(passage.spans, passage.cited or (header.cited if header else []))]
    claims = [Claim([], [])]
    for span in passage.spans:
        if span.kind == "citation":
            claims[-1].cited.append(int(span.text))
        elif claims[-1].cited and span.kind != "mark" and span.text.strip(" ,"):
            claims.append(Claim([span], []))
        else:
            claims[-1].spans.append(span)
    if len(claims) > 1 and not claims[-1].cited:
        before, rest = _shown(claims[-2].spans).rstrip(), _shown(claims[-1].spans)
        if not _starts_a_sentence(before[-1:] + rest):  # It only ends the sentence that holds the citation.
            claims[-1].cited.extend(claims[-2].cited)
    return claims


def _is_label(passage: Passage) -> bool:
    """A heading, a table's header or a short lead-in to a list needs no citation."""
    words = _shown(passage.spans).strip()
    leads_in = words.endswith(":") and len(words) <= LEAD_IN_CHARACTERS and not _starts_a_sentence(words)
    return passage.shape in (*RANKS, "header") or leads_in


def _starts_a_sentence(words: str) -> bool:
    """Whether one sentence ends in these words, and another follows."""
    end = SENTENCE_END.search(words)
    return bool(end and re.search(r"\w", words[end.end() :]))


def _shown(spans: list[Span]) -> str:
    return "".join(" " if kind == "citation" else text for kind, text in spans if kind != "mark")


def _without_empty_parts(passages: list[Passage]) -> list[Passage]:
    """Less the headings, headers and lead-ins that have nothing left under them."""
    kept: list[Passage] = []
    for passage in reversed(passages):
        following = kept[-1].shape if kept else "heading"
        if passage.shape == "header":
            empty = following != "row"
        elif passage.shape in RANKS:
            empty = RANKS.get(following, len(RANKS)) <= RANKS[passage.shape]
        else:
            empty = passage.shape != "row" and not passage.cited and following in RANKS
        if not empty:
            kept.append(passage)
    return kept[::-1]
