"""The analysis loop.

analyze ─> (probe <─> inspect) ─> plan ─> code ─> execute ─> verify ─> finalize
                                   ^               │ ^         │
                                   │               v │         │
                                   │              debug        v
                                   └─────────────────────── route
"""

import hashlib
from collections.abc import Callable

from agents.analysis import checks, observer, roles
from agents.analysis.state import Analysis, Attempt, Dropped, Earlier
from agents.clipping import clip, script_finished
from agents.context import describe_files, smaller_share
from agents.effects import ReadRun, RunScript, StepFailed
from agents.machine import Ask, Finish, Go, Kind, Outcome, Phase, Ports, always
from agents.memory.effects import RecallForFiles, RememberScript
from datamill.models.events import CodeWritten, PlanUpdated, VerdictGiven
from datamill.models.memories import MemoriesRecalled
from datamill.models.results import AnalysisResult

REPAIRS_A_ROUND = 3
OUTPUT_CHARACTERS = 12_000


def analyze(state: Analysis, ports: Ports) -> Outcome:
    if state.follows and not state.earlier:
        run = ports.perform(ReadRun(run_id=state.follows))
        state.earlier = Earlier.model_validate({**run.input, **dict(AnalysisResult(**run.result or {}))})
    topics = [state.earlier.question if state.earlier else "", state.question, *ports.guidance]
    survey = describe_files(ports, topics, state.context_share)
    state.context, state.unknown = survey.context, survey.unknown
    if state.memory and not state.after_analyze:
        state.memories = ports.perform(RecallForFiles(question=state.question)).memories
        if state.memories:
            ports.emit(MemoriesRecalled(memories=state.recollections))
    return Go(then=state.after_analyze or ("probe" if state.unknown else "plan"))


def probe(state: Analysis, ports: Ports) -> Outcome:
    return _written(state, ports, roles.prober(state, ports), then="inspect")


def inspect(state: Analysis, ports: Ports) -> Outcome:
    state.probe = _run(state, ports)
    if state.probe.output.error and state.repairs < REPAIRS_A_ROUND:
        state.repairs += 1
        return Go(then="probe")
    return Go(then="plan")


def plan(state: Analysis, ports: Ports) -> Outcome:
    state.plan.append(roles.planner(state, ports))
    state.repairs = 0
    ports.emit(PlanUpdated(steps=state.plan))
    return Go(then="code")


def code(state: Analysis, ports: Ports) -> Outcome:
    return _written(state, ports, roles.coder(state, ports), then="execute")


def execute(state: Analysis, ports: Ports) -> Outcome:
    state.record(_run(state, ports))
    if not (error := state.attempt.output.error):
        then = "verify"
    elif state.repairs < REPAIRS_A_ROUND:
        return Go(then="debug")
    else:
        state.objection = (
            f"The script still fails after {REPAIRS_A_ROUND} repairs: {error.type}: {error.message}"
        )
        state.setbacks += 1
        then = "route"
    if _fingerprint(state.attempt) in state.rejected:
        message = (
            "The loop wrote the same script again and got the same result. Give it guidance, or stop it."
        )
        return Ask(reason="repeating", message=message, then=then)
    return Go(then=then)


def debug(state: Analysis, ports: Ports) -> Outcome:
    repaired = roles.debugger(state, ports)
    state.repairs += 1
    return _written(state, ports, repaired, then="execute")


def verify(state: Analysis, ports: Ports) -> Outcome:
    anomalies = observer.observe(state.attempt)
    judgement, reason = roles.verifier(state, ports, [anomaly.text for anomaly in anomalies])
    if judgement == "sufficient" and (fatal := [anomaly.text for anomaly in anomalies if anomaly.fatal]):
        judgement, reason = "insufficient", " ".join(fatal)
    ports.emit(
        VerdictGiven(verdict=judgement, reason=reason, anomalies=[anomaly.text for anomaly in anomalies])
    )
    state.objection = "" if judgement == "sufficient" else reason
    state.remarks = reason
    state.answerable = judgement != "unanswerable"
    return Go(then="route" if judgement == "insufficient" else "finalize")


def route(state: Analysis, ports: Ports) -> Outcome:
    kept = roles.router(state, ports)
    state.rejected.append(_fingerprint(state.attempt))
    if dropped := state.plan[kept:]:
        state.plan = state.plan[:kept]
        state.dropped += [Dropped(step=step, reason=state.objection) for step in dropped]
        state.setbacks += 1
        ports.emit(PlanUpdated(steps=state.plan, dropped=dropped))
    return Go(then="plan")


def finalize(state: Analysis, ports: Ports) -> Outcome:
    draft = roles.finalizer(state, ports)
    result = checks.check(draft, state, ports.guidance)
    if result.doubts:
        result = checks.check(roles.finalizer(state, ports, draft, result.doubts), state, ports.guidance)
    result.memories = state.recollections
    # A follow-up's question means little without the one before it.
    if result.verified and state.memory and not state.follows:
        ports.perform(RememberScript(question=state.question, code=result.code, files_read=result.files_read))
    reason = "verified" if result.verified else "unverified" if state.answerable else "unanswerable"
    return Finish(result=result.model_dump(), stop_reason=reason)


def work_so_far(state: Analysis) -> AnalysisResult:
    attempt = state.best or state.last
    result = attempt.as_result() if attempt else AnalysisResult(plan=state.plan)
    result.doubts = [state.objection or "The work stopped before an answer was checked."]
    result.memories = state.recollections
    return result


def _written(state: Analysis, ports: Ports, script: str, then: str) -> Outcome:
    state.code = script
    ports.emit(CodeWritten(code=script, repair=state.repairs))
    return Go(then=then)


def _run(state: Analysis, ports: Ports) -> Attempt:
    output = ports.perform(RunScript(code=state.code))
    ports.emit(script_finished(output))
    short = {
        "stdout": clip(output.stdout, OUTPUT_CHARACTERS),
        "stderr": clip(output.stderr, OUTPUT_CHARACTERS // 6),
    }
    return Attempt(code=state.code, plan=list(state.plan), output=output.model_copy(update=short))


def _fingerprint(attempt: Attempt) -> str:
    compared = attempt.model_dump_json(include={"code": True, "output": {"declared", "error"}})
    return hashlib.sha256(compared.encode()).hexdigest()[:16]


def _thinking(work: Callable[[Analysis, Ports], Outcome]) -> Phase[Analysis]:
    """A phase that asks the model. If the prompt is too long, it describes the files in less room first."""

    def fitted(state: Analysis, ports: Ports) -> Outcome:
        try:
            return work(state, ports)
        except StepFailed as failed:
            state.context_share = smaller_share(state.context_share, failed)
            state.after_analyze = work.__name__
            return Go(then="analyze")

    return Phase("think", fitted)


ANALYSIS = Kind(
    name="analysis",
    state=Analysis,
    phases={
        "analyze": Phase("compute", analyze),
        "probe": _thinking(probe),
        "inspect": Phase("compute", inspect),
        "plan": _thinking(plan),
        "code": _thinking(code),
        "execute": Phase("compute", execute),
        "debug": _thinking(debug),
        "verify": _thinking(verify),
        "route": _thinking(route),
        "finalize": _thinking(finalize),
    },
    iteration=("plan", "code", "execute", "verify", "route"),
    title=lambda state: state.question,
    needs_model=always,
    needs_files=always,
    work_so_far=work_so_far,
)
