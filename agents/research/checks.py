"""What stands between the writer's words and the reader: citations that exist, and figures that they gave."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents.analysis.figures import figures_in, unsupported
from agents.research import markdown
from agents.research.passages import Passage, Span, read
from agents.research.state import Draft, Research, charts_of
from datamill.models.research import SubQuestion

NEUTRAL_HEADING = "Findings"
RANKS = {"heading": 0, "subheading": 1}
NEW_SENTENCE = re.compile(r"[.!?]\W*\s\W*\w|[。！？]\W*\w")
YEAR = re.compile(r"(?<![0-9.,$€£¥])(?:19|20)[0-9]{2}(?![0-9%]|[.,][0-9])")
# Counts up to ten are ordinary prose. Other figures in words would get past the check on digits.
SPELT = re.compile(
    r"\b(?:eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|(?:a|one|two|three|four|five|six|seven|eight|nine|ten) "
    r"(?:hundred|thousand|[mb]illion|per ?cent))\b"
)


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
        fault = next(checker.faults(passage, header if passage.shape == "row" else None), None)
        if passage.shape == "header":
            header = None if fault else passage
        if fault:
            faults.append(f'"{_shown(passage.spans)[:120]}": {fault}')
        if not fault:
            kept.append(passage)
        elif passage.shape in RANKS:
            kept.append(Passage(passage.shape, [[Span("text", NEUTRAL_HEADING)]]))
    kept = _without_empty_parts(kept)
    cited = sorted({number for passage in kept for number in passage.cited})
    return Checked(Draft(markdown=markdown.write(kept), cited=cited, withheld=len(faults)), len(kept), faults)


class Checker:
    def __init__(self, state: Research, guidance: Sequence[str]) -> None:
        self._verified = {each.number: each for each in state.having("verified")}
        self._gaps = {each.number for each in state.gaps}
        self._owners = {chart.name: each for each in self._verified.values() for chart in charts_of(each)}
        self._asked = [state.question, *guidance]

    def faults(self, passage: Passage, header: Passage | None) -> Iterator[str]:
        for number in passage.cited:
            if number in self._gaps:
                yield f"[{number}] is a gap, and cannot be cited."
            elif number not in self._verified:
                yield f"There is no sub-question [{number}]."
        if passage.shape == "chart":
            if not (owner := self._owners.get(passage.chart)):
                yield "No verified sub-question made this chart."
                return
            caption = [span for span in passage.cells[0] if span.kind != "citation"]
            passage.cells = [[*caption, Span("citation", str(owner.number))]]
        for spans, cited in _claims(passage, header):
            if not cited and not _is_label(passage):
                yield "It has a finding with no citation after it."
            if figures := self._ungiven(spans, [self._verified[number] for number in cited]):
                source = f"not in the result of {cited}" if cited else "there without a citation"
                yield f"These figures are {source}: {', '.join(figures)}."

    def _ungiven(self, spans: list[Span], sources: list[SubQuestion]) -> list[str]:
        about = sources or list(self._verified.values())
        words = _plain(_shown([span for span in spans if not _is_name(span, about)]))
        questions = _plain("\n".join([*self._asked, *(each.question for each in about)]))
        words = _without_conditions(words, questions)
        missing = [figure.text for figure in figures_in(words)] + SPELT.findall(words.lower())
        for source in sources:
            lacking = _lacking(words, source)
            missing = [figure for figure in missing if figure in lacking]
        return list(dict.fromkeys(missing))


def _lacking(words: str, source: SubQuestion) -> set[str]:
    """A figure counts if it is in the answer, or in both the explanation and the output.

    The output alone is too weak, as a printed index holds every small number. The explanation alone may
    repeat a figure of the sub-question, which no script computed.
    """

    def not_in(given: str) -> set[str]:
        spelt = set(SPELT.findall(words.lower())) - set(SPELT.findall(given.lower()))
        return {*unsupported(words, [_plain(given)]), *spelt}

    return not_in(source.answer or "") & (not_in(source.explanation) | not_in(source.stdout))


def _without_conditions(words: str, questions: str) -> str:
    """Less what a question itself set: its years, and figures after the same word, as in `top 5`."""
    years = set(YEAR.findall(questions))
    words = YEAR.sub(lambda year: " " if year[0] in years else year[0], words)
    after_a_word = re.compile(
        r"\b(?:top|bottom|first|last|next|above|below|over|under|than|least|most|within|between|and) "
        r"[$€£¥]?[0-9]+(?:[.,/-][0-9]+)*%?(?![\w%]| ?(?:thousand|[mb]illion))|\b[0-9]+-[a-z]+",
        re.IGNORECASE,
    )
    conditions = {each.lower() for each in after_a_word.findall(questions)}
    return after_a_word.sub(lambda found: " " if found[0].lower() in conditions else found[0], words)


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
        if not NEW_SENTENCE.search(before[-1:] + rest):  # It only ends the sentence that holds the citation.
            claims[-1].cited.extend(claims[-2].cited)
    return claims


def _is_label(passage: Passage) -> bool:
    """A heading, a table's header or a short lead-in to a list needs no citation."""
    words = _shown(passage.spans).strip()
    leads_in = words.endswith(":") and len(words) <= 100 and not NEW_SENTENCE.search(words)
    return passage.shape in (*RANKS, "header") or leads_in


def _is_name(span: Span, sources: list[SubQuestion]) -> bool:
    """The digits in the name of a file or column claim nothing."""
    return (
        span.kind == "code"
        and any(map(str.isalpha, span.text))
        and any(span.text in place for each in sources for place in (each.code, *each.files_read))
    )


def _shown(spans: list[Span]) -> str:
    return "".join(" " if kind == "citation" else text for kind, text in spans if kind != "mark")


def _plain(words: str) -> str:
    """Figures as a reader sees them: in any script's digits, and with nothing invisible inside."""
    words = "".join(each for each in words if unicodedata.category(each) != "Cf")
    words = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), words)
    return re.sub(r"(?<=[^\W\d\x00-\u052f])(?=[0-9])", " ", words)  # Some scripts put no space before one.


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
