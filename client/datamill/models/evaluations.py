"""How runs went, and how they scored against known answers."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field, JsonValue

from datamill.models.base import Label, Prose, Request, Resource
from datamill.models.runs import Status
from datamill.models.workflows import SavedItem


class Tally(Resource):
    label: str
    count: int


class Day(Resource):
    day: str
    runs: int
    cost_usd: float


class Calls(Resource):
    """The calls of one role on one model. `cache_hit_rate` is the share of prompt tokens read from it."""

    role: str
    model: str
    calls: int
    median_seconds: float
    p95_seconds: float
    cost_usd: float
    prompt_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_hit_rate: float


class Summary(Resource):
    """Of the latest `runs` roots. `outcomes` read `status/stop_reason`, and `rounds` are of analyses."""

    runs: int
    cost_usd: float
    outcomes: list[Tally]
    rounds: list[Tally]
    repairs: list[Tally]
    days: list[Day]
    calls: list[Calls]


class SpanCall(Resource):
    effect: str
    role: str | None
    model: str | None
    seconds: float


class Span(Resource):
    """One step of a run or of a descendant."""

    run_id: UUID
    kind: str
    title: str
    depth: int
    number: int
    phase: str
    started_at: datetime
    seconds: float
    cost_usd: float
    calls: list[SpanCall]


class Trace(Resource):
    spans: list[Span]
    more: bool


class Score(Request):
    """`verified` is the product's own mark, and `correct` is the comparison with the known answer."""

    id: Label
    run_id: UUID | None
    status: Status
    expected: JsonValue
    answer: JsonValue
    correct: bool
    verified: bool
    cost_usd: float
    seconds: float


class Totals(Resource):
    cases: int
    correct: int
    accuracy: float
    verified: int
    wrong_but_verified: int
    cost_usd: float
    seconds: float


class SaveEvaluation(Request):
    name: Label
    suite: Prose
    model: Label | None = None
    scores: list[Score] = Field(min_length=1, max_length=10_000)
    workspace_id: UUID | None = None

    def body(self) -> dict[str, Any]:
        correct, scores = sum(each.correct for each in self.scores), self.scores
        totals = Totals(
            cases=len(scores),
            correct=correct,
            accuracy=correct / len(scores),
            verified=sum(each.verified for each in scores),
            wrong_but_verified=sum(each.verified and not each.correct for each in scores),
            cost_usd=round(sum(each.cost_usd for each in scores), 6),
            seconds=round(sum(each.seconds for each in scores), 3),
        )
        own = self.model_dump(mode="json", exclude={"name", "workspace_id"})
        return own | {"totals": totals.model_dump()}


class Evaluation(SavedItem):
    suite: str
    model: str | None
    totals: Totals
    scores: list[Score]


class Comparison(Resource):
    """Of the cases that both have. `mended` and `broken` are ids whose correctness changed."""

    before: Totals
    after: Totals
    shared: int
    mended: list[str]
    broken: list[str]

    @classmethod
    def of(cls, before: Evaluation, after: Evaluation) -> "Comparison":
        was = {each.id: each.correct for each in before.scores}
        shared = [each for each in after.scores if each.id in was]
        return cls(
            before=before.totals,
            after=after.totals,
            shared=len(shared),
            mended=[each.id for each in shared if each.correct and not was[each.id]],
            broken=[each.id for each in shared if was[each.id] and not each.correct],
        )
