"""Pause, resume, cancel, decide, retry, replay and fork."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from datamill import ApiError
from datamill.models.runs import Budget, ScriptRequest
from tests.kit.analyst import LOAD, TOTAL, Analyst, code, final, verdict
from tests.kit.model_server import Delay, Fail
from tests.kit.waiting import until

QUESTION = "What is the total amount?"


def chats(count, **given):
    return [{"kind": "chat", "input": {"name": f"child{number}", **given}} for number in range(count)]


def refused(action, *arguments, **keywords):
    with pytest.raises(ApiError) as error:
        action(*arguments, **keywords)
    return error.value.status


def test_pause_keeps_the_step_in_hand_and_resume_goes_on_from_it(user, model):
    paused = threading.Event()
    model.respond = lambda call: paused.wait(30) and call.body_text
    run_id = user.start("chat", name="a", turns=2)
    until(lambda: model.calls)
    assert user.pause(run_id).status == "running"
    paused.set()

    run = user.wait(run_id)
    assert (run.status, run.usage.steps, len(model.calls)) == ("paused", 2, 1)
    user.resume(run_id)
    assert user.wait(run_id).result == {"replies": ["a turn 1", "a turn 2"]}
    assert [each for each in user.event_types(run_id) if each.startswith("run.")] == [
        *("run.queued", "run.paused", "run.resumed", "run.finished")
    ]


def test_a_paused_parent_holds_its_children(service, user, model):
    paused = threading.Event()
    model.respond = lambda call: paused.wait(30) and "ok"
    root = user.start("tree", children=chats(3, turns=2))
    until(lambda: len(model.calls) == 3)
    assert user.pause(root).status == "paused"
    paused.set()

    until(
        lambda: (
            len(service.sql("SELECT 1 FROM runs WHERE parent_id = %s AND schedule = 'backlog'", root)) == 3
        )
    )
    assert len(model.calls) == 3
    user.resume(root)
    assert (user.wait(root).status, len(model.calls)) == ("succeeded", 6)


def test_cancel_hangs_up_on_a_model_call_and_forfeits_its_worst_case(user, model):
    model.respond = lambda call: Delay(120)
    run_id = user.start("chat", name="a")
    until(lambda: model.calls)
    user.cancel(run_id)

    run = user.wait(run_id)
    assert run.status == "cancelled"
    assert until(lambda: model.calls[0].hung_up)
    assert run.usage.cost_usd == run.usage.forfeited_usd > 0


def test_cancel_kills_a_running_script(user):
    run = user.script("import time\ntime.sleep(25)\nprint('too late')")
    until(lambda: user.run(run.id).status == "running")
    user.cancel(run.id)
    run = user.wait(run.id)
    assert (run.status, run.result) == ("cancelled", None)
    assert user.cancel(run.id).status == "cancelled"


def test_cancel_reaches_every_descendant(service, user, model):
    model.respond = lambda call: Delay(120)
    branches = [{"kind": "tree", "input": {"children": chats(30)}}] * 3
    root = user.start("tree", children=branches)
    until(lambda: len(model.calls) >= 10)
    user.cancel(root)

    assert user.wait(root).status == "cancelled"
    tree = service.sql("SELECT status, open_usd, open_children FROM runs WHERE user_id = %s", user.id)
    assert set(tree) == {("cancelled", 0, 0)}
    assert until(lambda: all(call.hung_up for call in model.calls))


def test_of_racing_decisions_one_wins(user, model):
    run_id = user.start("chat", name="a", first="ask")
    assert user.wait(run_id).pending.message == "May I?"

    def decide(number):
        return user.http.post(
            f"/api/runs/{run_id}/decision", json={"approve": True, "note": f"n{number}"}
        ).status_code

    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(decide, range(6)))
    assert sorted(statuses) == [200, *[409] * 5]
    assert user.wait(run_id).status == "succeeded"
    assert [call.body_text for call in model.calls] == [f"a turn 1 n{statuses.index(200)}"]


def test_a_denied_step_never_runs(user, model):
    run_id = user.start("chat", name="a", first="ask")
    user.wait(run_id)
    assert user.decide(run_id, approve=False).status == "cancelled"
    assert (refused(user.retry, run_id), refused(user.decide, run_id, True), model.calls) == (409, 409, [])


def test_steering_that_does_not_fit_the_status_is_a_conflict(user):
    run = user.finish(user.script("pass"))
    assert [refused(action, run.id) for action in (user.pause, user.resume, user.cancel, user.retry)] == [
        409
    ] * 4


def test_a_timer_brings_a_waiting_run_back(user):
    run_id = user.start("chat", name="a", first="wait")
    assert user.wait(run_id).status == "succeeded"
    assert "run.waiting" in user.event_types(run_id)


def test_retry_goes_on_from_the_failed_step(user, model, sales):
    model.respond = analyst = Analyst(verifier=[Fail(401, "invalid x-api-key"), verdict()])
    run = user.finish(user.ask(QUESTION))
    assert (run.status, run.phase, run.result["code"]) == ("failed", "verify", TOTAL)

    user.retry(run.id)
    run = user.wait(run.id)
    assert (run.result["verified"], run.error) == (True, None)
    assert analyst.roles == ["planner", "coder", "verifier", "verifier", "finalizer"]
    assert [event.seq for event in user.watch(run.id)] == list(range(1, run.last_seq + 1))


def test_a_fault_in_a_phase_fails_the_run_and_tells_the_user_no_secret(service, user):
    run = user.wait(user.start("chat", name="a", first="raise"))
    assert run.error.code == "internal_error"
    assert "secret" not in run.model_dump_json()
    assert f'"run_id": "{run.id}"' in service.log("think-1")
    assert "a secret of the server" not in service.log("think-1")


def test_one_idempotency_key_makes_one_run(user):
    request = ScriptRequest(code="pass")
    with ThreadPoolExecutor(6) as pool:
        made = set(pool.map(lambda _: user.submit(request, "once").id, range(6)))
    assert made == {run.id for run in user.runs()}
    assert len(made) == 1
    assert refused(user.submit, ScriptRequest(code="print()"), "once") == 409
    assert user.service.user().submit(request, "once").id not in made


def test_replay_derives_a_run_with_no_model_call(user, model, sales):
    model.respond = Analyst(verifier=[verdict("insufficient"), verdict()], coder=[code(LOAD), code(TOTAL)])
    run = user.finish(user.ask(QUESTION, budget=Budget(max_rounds=1)))
    user.decide(run.id, True, "Sum them.", Budget(max_rounds=2))
    run, calls = user.wait(run.id), len(model.calls)

    replayed = user.finish(user.replay(run.id, execute=True))
    assert replayed.result == {"identical": True, "steps": run.usage.steps, "difference": None}
    assert len(model.calls) == calls


def test_replay_reports_the_first_difference(service, user, model, sales):
    model.respond = Analyst()
    run = user.finish(user.ask(QUESTION))
    edit = "UPDATE steps SET calls = replace(calls::text, '<step>Sum', '<step>Count')::json WHERE run_id = %s"
    service.sql(edit, run.id)
    difference = user.finish(user.replay(run.id)).result["difference"]
    assert (difference["step"], difference["phase"], difference["where"]) == (2, "plan", "state.plan")


def test_replay_with_execution_finds_a_script_that_gives_something_else(user):
    run = user.finish(user.script("import random\nprint(random.random())"))
    assert user.finish(user.replay(run.id)).result["identical"]
    difference = user.finish(user.replay(run.id, execute=True)).result["difference"]
    assert difference["where"] == "RunScript.response.stdout"


def test_a_fork_starts_from_a_step_with_new_guidance_and_outlives_its_origin(user, model, sales):
    model.respond = Analyst()
    origin = user.finish(user.ask(QUESTION))
    north = LOAD + "result = sales[sales.region == 'North'].amount.sum()\n"
    model.respond = analyst = Analyst(coder=code(north), finalizer=final("219.75", "North has 219.75."))

    fork = user.fork(origin.id, step=3, guidance="Only the North.")
    assert user.run(origin.id) == origin
    user.delete_run(origin.id)
    fork = user.finish(fork)
    assert (fork.result["answer"], fork.result["verified"], fork.forked_from) == ("219.75", True, origin.id)
    assert analyst.roles == ["coder", "verifier", "finalizer"]
    assert all("Only the North." in text for _, text in analyst.asked)
    assert refused(user.fork, fork.id, step=99) == 409


def test_a_fork_after_a_spawn_has_children_of_its_own(user):
    origin = user.wait(user.start("tree", children=chats(2)))
    assert user.finish(user.fork(origin.id, step=2)).result == origin.result


def test_children_come_back_in_order_with_their_own_files_and_one_fails_alone(user):
    for name in "abc":
        user.put(name, name)
    show = {"code": "import os\nprint(sorted(name for name in os.listdir() if len(name) == 1))"}
    children = [
        {"kind": "script", "input": show, "files": ["b"]},
        {"kind": "script", "input": {"code": "1 / 0"}},
        {"kind": "script", "input": show},
    ]
    root = user.start("tree", children=children)
    ended = [(status, result["stdout"]) for status, result in user.wait(root).result["children"]]
    assert ended == [("succeeded", "['b']\n"), ("failed", ""), ("succeeded", "['a', 'b', 'c']\n")]
    assert [child.status for child in user.children(root)] == ["succeeded", "failed", "succeeded"]
    assert [run.id for run in user.runs()] == [root]


def test_children_go_to_the_broker_as_a_group(service, user):
    groups = []
    with service.redis.monitor() as monitor:
        root = user.wait(user.start("tree", children=chats(3)))
        service.redis.echo("seen enough")
        ids = [str(child.id) for child in user.children(root.id)]
        while "seen enough" not in (line := monitor.next_command()["command"]):
            if line.startswith("LPUSH") and any(f'"id": "{child}' in line for child in ids):
                groups.append(line.partition('"group": ')[2][:38])
    assert (len(groups), len(set(groups))) == (3, 1)
    assert not groups[0].startswith("null")


def test_a_spawn_can_limit_how_many_children_are_under_way(user, model):
    model.respond = lambda call: Delay(0.05)
    run = user.wait(user.start("tree", children=chats(9), at_once=2))
    assert len(run.result["children"]) == len(model.calls) == 9
    assert (
        max(sum(other.started <= call.started < other.ended for other in model.calls) for call in model.calls)
        == 2
    )
