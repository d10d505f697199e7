"""The research loop. A spawn runs each pending sub-question as an analysis.

analyze ─> divide ─(spawn)─> gather ─> write ─> conclude
             ^                         │ │ ^
             │                         │ └─┘ once, to mend what the checks refused
             └─── for each refinement ─┘
"""

from agents.context import describe_files, smaller_share
from agents.effects import ReadChildren, StepFailed
from agents.machine import Child, Finish, Go, Kind, Limits, Outcome, Phase, Ports, Spawn, always
from agents.research import checks, roles
from agents.research.report import result_of
from agents.research.state import Refused, Research
from datamill.models.research import AnswersGathered, QuestionsAsked, ReportChecked, SubQuestion
from datamill.models.runs import SOME_FAILED, Budget, RunError

FAULTS_SHOWN = 30
# The operator's default is the most that one hard question may cost. Sub-questions are plainer.
ANALYSES_A_DEFAULT_BUDGET = 4


def analyze(state: Research, ports: Ports) -> Outcome:
    state.context = describe_files(ports, [state.question, *ports.guidance], state.context_share).context
    return Go(then="divide")


def divide(state: Research, ports: Ports) -> Outcome:
    try:
        questions = roles.generator(state, ports)
    except StepFailed as failed:
        state.context_share = smaller_share(state.context_share, failed)
        return Go(then="analyze")
    if not questions:
        state.rounds = state.refinements + 1
        return Go(then="conclude")
    state.rounds += 1
    numbered = enumerate(questions, len(state.sub_questions) + 1)
    state.sub_questions += [SubQuestion(number=number, question=question) for number, question in numbered]
    return _spawn(state, ports)


def gather(state: Research, ports: Ports) -> Outcome:
    awaited = [each.number for each in state.having("pending")]
    state.take_in(ports.perform(ReadChildren()).runs)
    statuses = {number: state.sub_questions[number - 1].status for number in awaited}
    ports.emit(AnswersGathered(statuses=statuses))
    return Go(then="write") if "verified" in statuses.values() else _next_round(state)


def write(state: Research, ports: Ports) -> Outcome:
    text = roles.writer(state, ports)
    state.draft, passed, faults = checks.check(text, state, ports.guidance)
    ports.emit(ReportChecked(passed=passed, refused=len(faults)))
    if faults and not state.refused:
        state.refused = Refused(text=text, faults=faults[:FAULTS_SHOWN])
        return Go(then="write")
    state.refused = None
    return _next_round(state)


def conclude(state: Research, ports: Ports) -> Outcome:
    """A retry of the run comes here again, and asks the sub-questions that went wrong once more."""
    wrong = state.having("failed", "unverified")
    if state.concluded:
        state.concluded = False
        for each in wrong:
            state.sub_questions[each.number - 1] = SubQuestion(number=each.number, question=each.question)
        return _spawn(state, ports)
    state.concluded = True
    result = result_of(state).model_dump(mode="json")
    if state.having("verified"):
        return Finish(result=result, stop_reason=SOME_FAILED if wrong else "completed")
    if not wrong:
        return Finish(result=result, stop_reason="unanswerable")
    message = "No sub-question got a verified answer. Read their runs for the cause, then retry."
    return Finish(result=result, error=RunError(code="nothing_verified", message=message))


def budget(state: Research, defaults: Limits, _files: int) -> Budget:
    analyses = state.breadth + state.refinements * roles.most_questions(state, first=False)
    return Budget(
        max_cost_usd=min(defaults.max_cost_usd * (1 + analyses / ANALYSES_A_DEFAULT_BUDGET), 1_000_000),
        max_seconds=min(defaults.max_seconds * (state.refinements + 1), 100_000_000),
        max_rounds=max(defaults.max_rounds, state.refinements + 1),
    )


def _spawn(state: Research, ports: Ports) -> Outcome:
    pending = state.having("pending")
    ports.emit(QuestionsAsked(questions={each.number: each.question for each in pending}))
    children = [Child(kind="analysis", input={"question": each.question}) for each in pending]
    return Spawn(children=children, may_ask=False, then="gather")


def _next_round(state: Research) -> Outcome:
    return Go(then="divide" if state.rounds <= state.refinements else "conclude")


RESEARCH = Kind(
    name="research",
    state=Research,
    phases={
        "analyze": Phase("compute", analyze),
        "divide": Phase("think", divide),
        "gather": Phase("think", gather),
        "write": Phase("think", write),
        "conclude": Phase("think", conclude),
    },
    iteration=("divide", "gather", "write"),
    title=lambda state: state.question,
    needs_model=always,
    needs_files=always,
    budget=budget,
    shows_progress=True,
    work_so_far=result_of,
)
KINDS = [RESEARCH]
