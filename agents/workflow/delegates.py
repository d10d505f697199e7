"""Steps that run as children: what each kind of child is given, and how its output is read."""

from collections.abc import Callable
from typing import Any, NamedTuple

from agents.workflow.branch import BRANCH
from datamill.models.research import ResearchResult
from datamill.models.results import AnalysisResult
from datamill.models.runs import Run
from datamill.models.tasks import TaskResult


class Output(NamedTuple):
    text: str
    verified: bool | None = None


class Agent(NamedTuple):
    """`budgets` is what a step adds to its workflow's default money and time, in the operator's defaults."""

    input_field: str
    read: Callable[[dict[str, Any]], Output]
    budgets: float
    can_signal: bool = True
    has_tools: bool = False  # Such an agent can do without files, and takes a profile's tier.


def _answer(given: dict[str, Any]) -> Output:
    result = AnalysisResult.model_validate(given)
    doubts = result.doubts if result.answerable else ["The files cannot answer this.", *result.doubts]
    caveat = "" if result.verified else " ".join(["Not verified.", *doubts])
    return Output("\n\n".join(filter(None, [caveat, result.answer, result.explanation])), result.verified)


def _report(given: dict[str, Any]) -> Output:
    """A report names its own gaps."""
    result = ResearchResult.model_validate(given)
    return Output(result.report, not result.gaps)


def _output(given: dict[str, Any]) -> Output:
    """A critic's acceptance is a model's word, which verifies nothing."""
    result = TaskResult.model_validate(given)
    return Output(result.output or "", None if result.accepted else False)


# The kinds of run that `assignedAgent` may name.
AGENTS = {
    "analysis": Agent("question", _answer, budgets=0.25),
    "research": Agent("question", _report, budgets=3, can_signal=False),
    "task": Agent("objective", _output, budgets=1, has_tools=True),
}


def output_of(child: Run) -> Output:
    result = child.result or {}
    return Output(result["output"]) if child.kind == BRANCH.name else AGENTS[child.kind].read(result)
