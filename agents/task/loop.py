"""The task loop.

perceive ─> plan ─> act <─> observe ─> compose ─> reflect ─> finish
             ^     │ ^ ^       │                     │
             │  approved └── adapt <─────────────────┘
             └─────────────────┘ (replan, or ask a person)
"""

import hashlib
import unicodedata

from agents.clipping import as_json
from agents.context import describe_files
from agents.effects import ReadAllowance, ReadChildren
from agents.machine import Ask, Finish, Go, Kind, Outcome, Phase, Ports, Spawn, Wait, always
from agents.memory.effects import Recall
from agents.task import actions, guards, roles
from agents.task.state import Task
from agents.tools.registry import BadArguments, registry
from datamill.models.memories import MemoriesRecalled
from datamill.models.runs import RunError
from datamill.models.tasks import Action, Adapted, Judged, Planned, ToolCalled

CONTEXT_SHARE = 0.5  # The evidence needs room too.
BACKOFF_SECONDS = 1, 12  # The second outlasts a breaker's cool-down.
STEPS_TO_ACT = 3  # adapt, act and observe


def perceive(state: Task, ports: Ports) -> Outcome:
    state.objective = _normal(state.objective)
    state.criteria = list(dict.fromkeys(map(_normal, state.criteria)))
    survey = describe_files(ports, [state.objective, *state.criteria], CONTEXT_SHARE)
    state.context = survey.context if survey.total else None
    if state.memory:
        state.recalled = ports.perform(Recall(query=state.objective))
        if state.recalled.facts:
            ports.emit(MemoriesRecalled(memories=state.recalled.facts))
    return Go(then="plan")


def plan(state: Task, ports: Ports) -> Outcome:
    estimate = None
    for _ in range(2):
        nodes = roles.planner(state, ports, _money(state, ports, 1), too_dear=estimate)
        estimate = round(sum(guards.estimate(state, node) for node in nodes), 6)
        if estimate <= (money := _money(state, ports, len(nodes))):
            state.round, state.observed = state.round + 1, []
            state.actions += [Action(node=node, round=state.round) for node in nodes]
            ports.emit(Planned(nodes=nodes, estimated_cost_usd=estimate))
            return Go(then="act")
    told = f"The plan would cost about ${estimate:.2f}, and ${money:.2f} is left beside the critic's share."
    return Ask(reason="max_cost_usd", message=f"{told} Raise max_cost_usd to continue.", then="plan")


def act(state: Task, ports: Ports) -> Outcome:
    for action in state.ready:
        try:
            if not (cause := guards.refusal(state, action.node)) and not (action.attempts or action.approved):
                action.node.arguments = actions.arguments_of(state, action, ports)
        except BadArguments as fault:
            cause = RunError(code="bad_arguments", message=str(fault))
        if cause:
            actions.refuse(action, cause, ports)
    if waiting := _unapproved(state):
        asked = f"The task wants to call {waiting.node.tool} with:\n{as_json(waiting.node.arguments)}"
        return Ask(reason="approval", message=asked, then="approved")
    if not (ready := state.ready):
        return _to_judgement(state)
    # Each gets a part of the money in proportion to its estimate, and the critic's share is kept back.
    pending = state.having("pending")
    planned = sum(guards.estimate(state, action.node) for action in pending)
    scale = _money(state, ports, len(pending)) / planned if planned else 0
    children = [actions.child(state, each, guards.estimate(state, each.node) * scale) for each in ready]
    for action in ready:
        action.status, action.attempts, action.error = "running", action.attempts + 1, None
        ports.emit(ToolCalled(**dict(action)))
    return Spawn(children=children, then="observe")


def approved(state: Task, ports: Ports) -> Outcome:
    """Only an approval leads here, since a denial cancels the run."""
    action = _unapproved(state)
    assert action
    action.approved = True
    return Go(then="act")


def observe(state: Task, ports: Ports) -> Outcome:
    for action, run in zip(state.having("running"), ports.perform(ReadChildren()).runs, strict=True):
        actions.take_in(state, action, run, ports)
    left = ports.perform(ReadAllowance())
    if left.steps <= STEPS_TO_ACT or left.seconds <= 0:
        return _to_judgement(state)
    state.retrying = bool(actions.to_retry(state))
    return Go(then="adapt" if state.retrying else "act")


def compose(state: Task, ports: Ports) -> Outcome:
    state.output, state.judgements = roles.writer(state, ports), []
    state.unsupported = roles.unsupported(state, ports)
    return Go(then="reflect")


def reflect(state: Task, ports: Ports) -> Outcome:
    state.judgements, state.question = roles.critic(state, ports)
    ports.emit(Judged(accepted=state.accepted, judgements=state.judgements, anomalies=state.anomalies))
    if state.accepted:
        return Finish(result=state.as_result().model_dump(mode="json"), stop_reason="accepted")
    return Go(then="adapt")


def adapt(state: Task, ports: Ports) -> Outcome:
    if state.retrying:
        state.retrying, again = False, actions.to_retry(state)
        for action in again:
            action.status = "pending"
        reason = f"Trying again: {', '.join(action.node.id for action in again)}."
        ports.emit(Adapted(choice="retry", reason=reason))
        return Wait(
            seconds=max(BACKOFF_SECONDS[each.attempts - 1] for each in again), reason=reason, then="act"
        )
    reasons = " ".join([*(each.reason for each in state.judgements if not each.met), *state.anomalies])
    repeating = (fingerprint := _fingerprint(state)) in state.rejected
    state.rejected.append(fingerprint)
    if not (state.question or repeating):
        ports.emit(Adapted(choice="replan", reason=reasons))
        return Go(then="plan")
    message = state.question or f"The task did the same again and was not accepted. {reasons}"
    ports.emit(Adapted(choice="escalate", reason=message))
    return Ask(reason="question" if state.question else "repeating", message=message, then="plan")


def _to_judgement(state: Task) -> Outcome:
    for action in state.having("pending"):
        action.status = "skipped"
    return Go(then="compose")


def _unapproved(state: Task) -> Action | None:
    guarded = (each for each in state.ready if each.node.tool and registry()[each.node.tool].needs_approval)
    return next((action for action in guarded if not action.approved), None)


def _money(state: Task, ports: Ports, results: int) -> float:
    """What actions may spend, so that the writer and the critic can still be paid after that many results."""
    judging = roles.request("critic", state, ports)
    left = ports.perform(ReadAllowance(call=judging, more_characters=results * actions.OUTPUT_CHARACTERS))
    return max(0, round(left.cost_usd - 2 * left.call_usd, 6))


def _fingerprint(state: Task) -> str:
    own = [each for each in state.actions if each.round == state.round]
    done = [(each.node.tool, each.node.arguments, each.node.task, each.status) for each in own]
    return hashlib.sha256(repr([done, [each.met for each in state.judgements]]).encode()).hexdigest()[:16]


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()


TASK = Kind(
    name="task",
    state=Task,
    phases={
        "perceive": Phase("compute", perceive),
        "plan": Phase("think", plan),
        "act": Phase("think", act),
        "approved": Phase("think", approved),
        "observe": Phase("think", observe, owed=True),
        "compose": Phase("think", compose, owed=True),
        "reflect": Phase("think", reflect, owed=True),
        "adapt": Phase("think", adapt),
    },
    iteration=("plan", "act", "observe", "compose", "reflect", "adapt"),
    title=lambda state: state.objective,
    needs_model=always,
    takes_files=always,
    work_so_far=Task.as_result,
)
