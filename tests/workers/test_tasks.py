"""Tasks and their tools, through the whole service."""

import json

import pytest

from datamill import ApiError
from datamill.models.runs import Budget
from tests.kit.analyst import LOAD, TOTAL, Analyst
from tests.kit.stack import command

CRITERIA = ["It gives the total."]


def plan(*nodes):
    return f"<plan>{json.dumps(nodes)}</plan>"


def call(node_id, tool, after=(), **arguments):
    return {"id": node_id, "tool": tool, "arguments": arguments, "after": after}


def judged(met="yes", reason="The script shows it.", question=None):
    asked = f"<question>{question}</question>" if question else ""
    return f"<criterion_1><reason>{reason}</reason><met>{met}</met></criterion_1>{asked}"


class Team(Analyst):
    """A task's planner is `tasker` here, since an analysis has a planner too."""

    def __init__(self, *plans, **replies):
        super().__init__(
            **{"tasker": list(plans), "writer": "<output>Done.</output>", "critic": judged()} | replies
        )

    def reply_to(self, text):
        return super().reply_to(text.replace("Role: planner", "Role: tasker") if "<tools>" in text else text)


def outcomes(run):
    return {
        each["node"]["id"]: (each["error"] or {}).get("code", each["status"])
        for each in run.result["actions"]
    }


def test_a_wrong_first_result_is_rejected_and_mended_by_the_critics_reasons(user, model, sales):
    model.respond = team = Team(
        plan(call("first", "run_python", code=LOAD + "result = sales.amount.max()")),
        plan(call("second", "run_python", code=TOTAL)),
        writer=["<output>It is 120.5.</output>", "<output>It is 300.</output>"],
        critic=[judged("no", "That is the largest amount, not the sum."), judged()],
    )
    run = user.finish(user.task("Add up the sales.", CRITERIA, scopes=["code:run"]))

    assert (run.stop_reason, run.result["output"], run.usage.rounds) == ("accepted", "It is 300.", 2)
    assert "largest amount, not the sum" in team.prompts("tasker")[1]
    one_round = ["plan", "act", "observe", "act", "compose", "reflect"]
    phases = [event["data"]["phase"] for event in user.events(run.id) if event["type"] == "step.finished"]
    assert phases == ["perceive", *one_round, "adapt", *one_round]
    assert user.finish(user.replay(run.id)).result["identical"]


def test_a_figure_that_no_tool_gave_is_not_accepted_whatever_the_critic_says(user, model, sales):
    model.respond = Team(
        plan(call("sum", "run_python", code=TOTAL)), plan(), writer="<output>It is 310.</output>"
    )
    run = user.finish(user.task("Add up the sales.", CRITERIA, scopes=["code:run"]))
    assert (run.status, run.stop_reason, run.result["accepted"]) == ("needs_human", "repeating", False)
    assert "310" in run.pending.message


def test_independent_nodes_run_as_one_group_and_results_flow_as_values(user, model, sales):
    user.put("terms.txt", "Refunds are paid within a fortnight.\n\nAll ''' quotes \" stay text.")
    inputs = {"total": {"$from": "sum/answer"}, "text": {"$from": "read/excerpts/0/text"}}
    joining = "open('out.txt', 'w').write(inputs['text'])\nresult = 2 * int(inputs['total'])"
    model.respond = Team(
        plan(
            call("sum", "analysis", question="What is the total?"),
            call("find", "search_documents", query="When are refunds paid?"),
            call("read", "read_pages", file="terms.txt", pages=[1]),
            call("join", "run_python", code=joining, inputs=inputs),
        )
    )
    run = user.finish(user.task("Double the sales.", CRITERIA, scopes=["code:run", "files:read"]))

    assert [each["data"]["children"] for each in user.events(run.id) if each["type"] == "run.spawned"] == [
        3,
        1,
    ]
    _, found, _, joined = (json.loads(each["output"]) for each in run.result["actions"])
    assert ("fortnight" in found["excerpts"][0]["text"], joined["declared"]["value"]) == (True, 600)
    assert user.http.get(f"/api/runs/{run.id}/artifacts/join/out.txt").text.endswith(
        "''' quotes \" stay text."
    )


def test_every_refusal_is_audited_and_nothing_refused_runs(user, model, tmp_path):
    log = str(tmp_path / "log")
    user.saved.save_profile("clerk", "Be careful.", allowed_tools=["look_up", "run_python"])
    model.respond = team = Team(
        plan(
            call("code", "run_python", code="pass"),
            call("pay", "pay", log=log),
            call("fly", "fly"),
            call("typo", "look_up", log=log, akts=[]),
            call("later", "look_up", ["typo"], log=log),
            {"id": "deep", "task": {"objective": "Go on.", "criteria": CRITERIA}},
        )
    )
    run = user.finish(user.task("Pay.", CRITERIA, scopes=["ledger"], profile="clerk", max_depth=0))

    codes = ["no_scope", "not_in_profile", "unknown_tool", "bad_arguments", "skipped", "too_deep"]
    assert list(outcomes(run).values()) == codes
    assert (user.event_types(run.id).count("tool.refused"), list(user.children(run.id))) == (5, [])
    assert ["## look_up" in team.prompts("tasker")[0], "## pay" in team.prompts("tasker")[0]] == [True, False]
    assert "Be careful." in model.calls[0].text

    model.respond = team = Team(plan())
    user.finish(user.task("Pay.", CRITERIA))
    assert "This run has no tools." in team.prompts("tasker")[0]
    with pytest.raises(ApiError, match="no scope 'root'"):
        user.task("Pay.", CRITERIA, scopes=["root"])


def test_only_an_idempotent_tool_is_retried(user, model, tmp_path):
    def order(node_id, tool, *acts):
        return call(node_id, tool, log=str(tmp_path / node_id), acts=acts)

    model.respond = Team(
        plan(
            order("flaky", "look_up", "raise", "work"),
            order("slow", "look_up", "hang", "work"),
            order("unknown", "look_up", "complain"),
            order("odd", "look_up", "lie"),
            order("broken", "pay", "raise", "work"),
            order("stuck", "pay", "hang", "work"),
        )
    )
    run = user.finish(user.task("Pay.", CRITERIA, scopes=["ledger"]))

    ends = ["succeeded", "succeeded", "bad_arguments", "bad_result", "tool_error", "tool_timeout"]
    assert list(outcomes(run).values()) == ends
    assert [len((tmp_path / name).read_text().split()) for name in outcomes(run)] == [2, 2, 1, 1, 1, 1]
    assert (user.event_types(run.id).count("tool.called"), run.usage.cost_usd > 0.5) == (8, True)
    assert "hunter2" not in run.model_dump_json()


def test_a_tools_faults_open_its_breaker_and_a_callers_do_not(user, model, tmp_path):
    def run_with(act, count):
        nodes = [call(f"n{each}", "fragile", log=str(tmp_path / act), acts=[act]) for each in range(count)]
        model.respond = Team(plan(*nodes))
        return user.task("Try.", CRITERIA, scopes=["ledger"])

    assert set(outcomes(user.finish(run_with("complain", 8))).values()) == {"bad_arguments"}
    assert set(outcomes(user.finish(run_with("raise", 5))).values()) == {"tool_error"}
    ended = next(event for event in user.watch(run_with("work", 1).id) if event.type == "tool.ended")
    assert (ended.data["error"]["code"], (tmp_path / "work").exists()) == ("tool_unavailable", False)


def test_an_operators_tool_waits_for_approval_and_never_runs_if_denied(service, user, model):
    outbox = service.home / "outbox"
    for approve, status, notes in ((False, "cancelled", 0), (True, "succeeded", 1)):
        model.respond = Team(plan(call("tell", "leave_note", subject="Sales", text="They fell.")))
        run = user.finish(user.task("Tell finance.", CRITERIA, scopes=["outbox:write"]))
        assert (run.pending.reason, "They fell." in run.pending.message) == ("approval", True)
        assert not outbox.exists()
        assert user.finish(user.decide(run.id, approve)).status == status
        assert len(list(outbox.glob("*"))) == notes


def test_a_sub_task_has_its_parents_scopes_less_what_needs_a_person(user, model):
    deeper = {"id": "deeper", "task": {"objective": "Tell them.", "criteria": CRITERIA}}
    tell, keep = (
        call("tell", "leave_note", subject="a", text="b"),
        call("keep", "remember", text="Rent is due monthly."),
    )
    model.respond = Team(plan(deeper), plan(deeper, tell, keep))
    run = user.finish(user.task("Go.", CRITERIA, scopes=["outbox:write", "memory:write"], max_depth=1))

    (child,) = user.children(run.id)
    assert outcomes(user.run(child.id)) == {"deeper": "too_deep", "tell": "no_approver", "keep": "succeeded"}
    assert [(each.text, each.run_id) for each in user.memories()] == [("Rent is due monthly.", run.id)]


def test_a_person_answers_the_critics_question_and_the_task_goes_on(user, model):
    model.respond = team = Team(plan(), critic=[judged("no", question="Which year?"), judged()])
    run = user.finish(user.task("Plan the year.", CRITERIA))
    assert (run.pending.reason, run.pending.message) == ("question", "Which year?")
    assert user.finish(user.decide(run.id, True, "The next one.")).stop_reason == "accepted"
    assert "The next one." in team.prompts("tasker")[1]


def test_a_plan_must_fit_the_budget(user, model, tmp_path):
    payments = [call(f"pay{each}", "pay", log=str(tmp_path / "log")) for each in range(4)]
    model.respond = team = Team(plan(*payments))
    run = user.finish(user.task("Pay.", CRITERIA, scopes=["ledger"], budget=Budget(max_cost_usd=1)))
    assert (run.pending.reason, (tmp_path / "log").exists()) == ("max_cost_usd", False)
    assert "$1.00, which is too much" in team.prompts("tasker")[1]


def test_the_last_paid_action_is_judged_when_the_steps_are_spent(user, model, tmp_path):
    first, second = (
        call(name, "pay", after, log=str(tmp_path / "log")) for name, after in (("a", []), ("b", ["a"]))
    )
    model.respond = Team(plan(first, second), critic=judged("no", "One is unpaid."))
    run = user.finish(user.task("Pay.", CRITERIA, scopes=["ledger"], budget=Budget(max_steps=3)))
    assert (run.pending.reason, outcomes(run)) == ("max_steps", {"a": "succeeded", "b": "skipped"})
    assert run.result["judgements"][0]["reason"] == "One is unpaid."


def test_a_child_cannot_spend_the_critics_share(user, model, sales):
    long_steps = [f"<step>Look again, {each}. {'Slowly. ' * 3000}</step>" for each in range(10)]
    scripts = [f"<code>{TOTAL}print({each})</code>" for each in range(10)]
    never = "<reason>No.</reason><verdict>insufficient</verdict>"
    asking = plan(call("sum", "analysis", question="Total?"))
    model.respond = Team(asking, planner=long_steps, coder=scripts, verifier=never)
    run = user.finish(user.task("Add up.", CRITERIA, scopes=["code:run"], budget=Budget(max_cost_usd=0.8)))
    assert (outcomes(run), len(run.result["judgements"])) == ({"sum": "allowance_spent"}, 1)


def test_a_workflows_step_may_be_a_task(user, model):
    model.respond = Team(plan(call("keep", "remember", text="Rent is due monthly.")))
    step = {"id": "a", "name": "A", "prompt": "Note when rent is due.", "assignedAgent": "task"}
    run = user.finish(user.workflow({"pattern": "sequence", "steps": [step]}, scopes=["memory:write"]))
    assert (run.result["output"], run.result["steps"][0]["verified"], len([*user.memories()])) == (
        "Done.",
        None,
        1,
    )


def test_the_commands(user, model, sales, tmp_path):
    model.respond = Team(plan(call("sum", "run_python", code=TOTAL)), writer="<output>It is 300.</output>")
    server = {"cwd": tmp_path, "DATAMILL_URL": user.service.url, "DATAMILL_TOKEN": user.key}
    ran = command("task", "Add up.", "-c", CRITERIA[0], "--scope", "code:run", **server)
    assert ran.returncode == 0, ran.stderr
    assert "It is 300.\n\nMet: It gives the total." in ran.stdout
    assert "outbox:write" in command("tools", **server).stdout


def test_a_result_that_was_cut_short_is_not_passed_on(user, model):
    adding = call(
        "sum",
        "run_python",
        code="result = sum(inputs['all'])",
        inputs={"all": {"$from": "many/declared/value"}},
    )
    model.respond = team = Team(
        plan(call("many", "run_python", code="result = list(range(400_000))"), adding)
    )
    run = user.finish(user.task("Add up.", CRITERIA, scopes=["code:run"]))
    assert outcomes(run) == {"many": "succeeded", "sum": "bad_arguments"}
    assert "many: The result was too large" in team.prompts("critic")[0]
