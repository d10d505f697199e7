"""Rounds, steps, dollars and seconds."""

from itertools import pairwise

import pytest

from datamill import ApiError
from datamill.models.runs import Budget
from tests.kit.analyst import LOAD, TOTAL, Analyst, code, verdict
from tests.kit.model_server import Delay
from tests.kit.waiting import until
from tests.workers.test_steering import QUESTION, chats

LONG_REPLY = "word " * 700


def test_the_round_limit_hands_the_work_so_far_to_a_person_who_can_add_rounds(user, model, sales):
    model.respond = analyst = Analyst(
        coder=[code(LOAD + "result = sales.amount.max()\n"), code(TOTAL)],
        verifier=[verdict("insufficient", "That is the largest."), verdict()],
    )
    run = user.finish(user.ask(QUESTION, budget=Budget(max_rounds=1)))
    assert (run.status, run.stop_reason) == ("needs_human", "max_rounds")
    assert (run.result["declared"]["value"], run.result["verified"]) == (120.5, False)
    assert run.result["doubts"] == ["That is the largest."]

    with pytest.raises(ApiError, match="higher one"):
        user.decide(run.id, approve=True)
    user.decide(run.id, True, "Add them up.", Budget(max_rounds=2))
    assert user.wait(run.id).result["verified"]
    assert "Add them up." in analyst.prompts("planner")[1]


def test_a_loop_that_repeats_itself_asks_a_person_who_can_stop_it(user, model, sales):
    model.respond = Analyst(verifier=verdict("insufficient"))
    run = user.finish(user.ask(QUESTION))
    assert (run.status, run.stop_reason, run.usage.rounds) == ("needs_human", "repeating", 2)
    stopped = user.decide(run.id, approve=False)
    assert (stopped.status, stopped.result) == ("cancelled", run.result)


def test_the_step_limit(user):
    run = user.wait(user.start("chat", {"max_steps": 3}, name="a", turns=5))
    assert (run.stop_reason, run.usage.steps) == ("max_steps", 3)


def test_the_time_limit_cuts_a_step_short(user):
    run = user.finish(user.script("import time\ntime.sleep(25)", budget=Budget(max_seconds=0.3)))
    assert (run.status, run.stop_reason) == ("needs_human", "max_seconds")


def test_a_parent_is_active_while_its_children_work(user, model):
    model.respond = lambda call: Delay(0.3)
    root = user.start("tree", {"max_seconds": 0.5}, children=chats(1, turns=100))
    assert user.wait(root).stop_reason == "max_seconds"


def test_time_spent_waiting_for_a_person_is_not_counted(service, user):
    run_id = user.start("chat", name="a", first="ask")
    user.wait(run_id)
    until(
        lambda: service.sql(
            "SELECT 1 FROM events WHERE run_id = %s AND at < now() - interval '0.3 s'", run_id
        )
    )
    user.decide(run_id, True)
    assert user.wait(run_id).usage.seconds == pytest.approx(sum(step.seconds for step in user.steps(run_id)))


def test_no_call_is_made_that_the_budget_could_not_cover(user, model):
    run_id = user.start("chat", {"max_cost_usd": 0.0001}, name="a")
    assert (user.wait(run_id).stop_reason, model.calls) == ("max_cost_usd", [])
    user.decide(run_id, True, budget=Budget(max_cost_usd=1))
    assert user.wait(run_id).status == "succeeded"


def test_parallel_children_never_overspend_and_only_the_root_asks(service, user, model):
    model.respond = lambda call: Delay(0.05, LONG_REPLY)
    one_call = user.wait(user.start("chat", name="child0")).usage.cost_usd
    model.calls.clear()
    limit = 6 * one_call
    root = user.start("tree", {"max_cost_usd": limit}, children=chats(12))

    assert user.wait(root).stop_reason == "max_cost_usd"
    until(lambda: not service.sql("SELECT 1 FROM runs WHERE parent_id = %s AND schedule = 'leased'", root))
    assert 3 * one_call <= user.run(root).usage.cost_usd <= limit
    assert {child.status for child in user.children(root)} <= {"succeeded", "queued", "running"}

    user.decide(root, True, budget=Budget(max_cost_usd=1))
    run = user.wait(root)
    assert [status for status, _ in run.result["children"]] == ["succeeded"] * 12
    assert len(model.calls) == 12
    assert run.usage.cost_usd == pytest.approx(sum(child.usage.cost_usd for child in user.children(root)))


def test_open_reservations_alone_never_exhaust_a_budget(user, model):
    """There is room for one worst case at a time, and for all the real costs together."""
    model.respond = lambda call: Delay(0.1, "ok")
    refusal = user.wait(user.start("chat", {"max_cost_usd": 0}, name="child0")).pending.message
    worst = float(refusal.partition("$")[2].partition(",")[0])

    run = user.wait(user.start("tree", {"max_cost_usd": 1.5 * worst}, children=chats(4)))
    assert run.status == "succeeded"
    calls = sorted(model.calls, key=lambda call: call.started)
    assert all(earlier.ended <= later.started for earlier, later in pairwise(calls))


@pytest.mark.parametrize(("may_ask", "status"), [(False, "failed"), (True, "needs_human")])
def test_a_spawn_says_whether_children_may_ask(user, may_ask, status):
    root = user.start("tree", children=chats(1, first="ask"), may_ask=may_ask)
    (child,) = until(lambda: list(user.children(root)))
    assert user.wait(child.id).status == status
    if may_ask:
        user.decide(child.id, True)
    assert user.wait(root).status == "succeeded"
