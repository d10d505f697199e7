"""Workflows on the real stack."""

import json
import re
import shlex
import threading
from pathlib import Path
from typing import get_args

import pytest

from datamill import ApiError
from datamill.definitions import read_definition
from datamill.models.workflows import Pattern
from tests.agents.workflow.definitions import definition, loop, outputs_in, parallel, step, step_of
from tests.kit import faults
from tests.kit.analyst import Analyst, code
from tests.kit.model_server import Delay, Say, in_turn
from tests.kit.stack import command, running_service
from tests.kit.waiting import until
from tests.workers.test_analysis import CHART

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples" / "workflows").iterdir())
REFUSAL = Say("", "refusal")
GUARDED = definition("checkpoint", "a", step("b", requiresApproval=True), "c")


def echo(call):
    return f"out of {step_of(call.body_text)}"


def order(model):
    return "".join(step_of(call.body_text) for call in model.calls)


def statuses(run):
    return [each["status"] for each in run.result["steps"]]


def with_analyst(analyst, plain=lambda call: "ok"):
    return lambda call: (analyst if re.search("^Role: ", call.body_text, re.MULTILINE) else plain)(call)


def assert_replays(user, run):
    assert user.finish(user.replay(run.id)).result["difference"] is None


@pytest.fixture
def datamill(user, tmp_path):
    variables = {"DATAMILL_URL": user.service.url, "DATAMILL_TOKEN": user.key}
    return lambda *arguments: command(*arguments, cwd=tmp_path, **variables)


def test_a_sequence_takes_one_task_and_a_commit_a_step_and_shows_each_as_it_ends(service, user, model):
    go_on = threading.Event()
    model.respond = lambda call: (order(model) == "a" or go_on.wait(30)) and Delay(0.01, echo(call))
    run = user.workflow(definition("sequence", *"abc"))
    until(lambda: len(model.calls) == 2)
    assert [each.output for each in user.outputs(run.id)] == ["out of a", None, None]
    for shown in (user.run(run.id), user.pause(run.id), user.resume(run.id)):
        assert statuses(shown) == ["succeeded", "pending", "pending"]
    go_on.set()

    run = user.finish(run)
    assert (run.result["output"], run.stop_reason) == ("out of c", "completed")
    assert service.sql("SELECT steps, dispatch FROM runs WHERE id = %s", run.id) == [(3, 1)]
    a, b, c = user.outputs(run.id)
    assert run.created_at < a.started_at < a.finished_at < b.started_at < c.finished_at < run.finished_at
    assert 0 < a.seconds < run.usage.seconds
    assert_replays(user, run)
    assert statuses(user.fork(run.id, 3)) == ["succeeded", "succeeded", "pending"]


def test_a_waiting_run_holds_no_lease_slot_or_money_and_the_note_reaches_its_step(service, user, model):
    model.respond = echo
    run = user.finish(user.workflow(GUARDED))
    assert (run.status, run.pending.reason) == ("needs_human", "approval")
    assert statuses(run) == ["succeeded", "needs_approval", "pending"]
    assert ("Do b." in run.pending.message, outputs_in(run.pending.message)) == (True, ["out of a"])
    held = "SELECT schedule, due_at, reserved_usd, open_usd FROM runs WHERE id = %s"
    assert service.sql(held, run.id) == [("person", None, 0, 0)]

    run = user.finish(user.decide(run.id, True, "Mind the gap."))
    assert ["Mind the gap." in call.body_text for call in model.calls] == [False, True, False]
    assert_replays(user, run)


def test_a_denied_step_never_runs_by_retry_resume_a_second_decision_or_a_fork(user, model):
    model.respond = echo
    run = user.decide(user.finish(user.workflow(GUARDED)).id, False)
    assert (run.status, statuses(run)[0]) == ("cancelled", "succeeded")
    for attempt in (
        user.retry,
        user.resume,
        lambda run_id: user.decide(run_id, True),
        lambda id: user.fork(id, 2),
    ):
        with pytest.raises(ApiError) as refused:
            attempt(run.id)
        assert refused.value.status == 409
    assert user.finish(user.fork(run.id, 1)).pending.reason == "approval"
    assert order(model) == "aa"


@pytest.mark.slow
def test_waiting_survives_a_restart_of_everything(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("home")) as service, service.user() as user:
        service.model.respond = echo
        run = user.finish(user.workflow(GUARDED))
        faults.kill_everything(service, None)
        service.heal()
        assert user.run(run.id).pending == run.pending
        assert user.finish(user.decide(run.id, True)).result["output"] == "out of c"
        assert order(service.model) == "abc"


def test_a_loop_is_paused_resumed_with_its_last_output_and_cancelled(user, model):
    asked_to_pause = threading.Event()
    replies = in_turn("Not LOOP_COMPLETE yet", Delay(30))
    model.respond = lambda call: asked_to_pause.wait(30) and replies(call)
    run = user.workflow(loop(9))
    until(lambda: model.calls)
    user.pause(run.id)
    asked_to_pause.set()
    run = user.finish(run)
    assert (run.status, run.stop_reason, run.result["iterations"]) == ("paused", "human_pause", 1)

    user.resume(run.id)
    until(lambda: len(model.calls) == 2)
    assert outputs_in(model.calls[1].body_text) == ["Not LOOP_COMPLETE yet"]
    run = user.finish(user.cancel(run.id))
    assert (run.status, run.stop_reason, statuses(run)[0]) == ("cancelled", "human_cancel", "succeeded")


def test_a_loop_that_fails_says_so_and_a_retry_goes_on_to_the_signal(user, model):
    model.respond = in_turn("one", REFUSAL, "two\nloop_complete")
    run = user.finish(user.workflow(loop(9)))
    assert (run.status, run.stop_reason, statuses(run)) == ("failed", "error", ["succeeded", "failed"])

    run = user.finish(user.retry(run.id))
    assert (run.status, run.stop_reason, run.result["output"]) == ("succeeded", "agent_signaled", "two")
    assert [each.status for each in user.outputs(run.id)] == ["succeeded"] * 2
    assert_replays(user, run)


def test_a_loop_keeps_to_its_time_budget_and_to_a_limit_on_rounds(user, model):
    model.respond = lambda call: Delay(0.01)
    assert user.finish(user.workflow(loop(9, timeBudgetMs=1))).stop_reason == "time_budget"
    run = user.finish(user.workflow(loop(9), budget={"max_rounds": 2}))
    assert (run.pending.reason, run.result["iterations"], len(model.calls)) == ("max_rounds", 2, 3)


def test_every_iteration_can_be_read_whole_though_the_result_has_only_the_latest(user, model):
    replies = [f"{number} " * 2000 + "end" for number in range(30)]
    model.respond = in_turn(*replies)
    run = user.finish(user.workflow(loop(30)))
    assert (run.stop_reason, run.result["output"]) == ("max_iterations", replies[-1])
    assert (run.result["steps"][0]["iteration"], run.result["steps"][0]["output_omitted"]) == (6, True)
    assert [(each.iteration, each.output) for each in user.outputs(run.id)] == list(enumerate(replies, 1))


def test_fifty_branches_keep_to_their_limit_and_are_merged_whole_in_order(user, model):
    names, five_at_once = [f"b{number}" for number in range(50)], threading.Barrier(5, timeout=30)

    def respond(call):
        if (name := step_of(call.body_text)) != "merge":
            five_at_once.wait()
        return name * 1000

    model.respond = respond
    run = user.finish(user.workflow(parallel(*names, swarmConfig={"workerConcurrencyLimit": 5})))
    whole = [name * 1000 for name in names]
    assert outputs_in(model.calls[-1].body_text) == whole
    *branches, _ = user.outputs(run.id)
    assert [each.output for each in branches] == whole
    assert [each.run_id for each in branches] == [child.id for child in user.children(run.id)]
    moments = [each.started_at for each in branches]
    assert max(sum(each.started_at <= at < each.finished_at for each in branches) for at in moments) == 5
    assert_replays(user, run)


def test_branches_go_to_the_broker_as_one_group(service, user):
    groups = []
    with service.redis.monitor() as monitor:
        run = user.finish(user.workflow(parallel(*"abc")))
        service.redis.echo("seen enough")
        ids = [each["run_id"] for each in run.result["steps"][:3]]
        for line in iter(lambda: monitor.next_command()["command"], "ECHO seen enough"):
            if line.startswith("LPUSH") and any(f'"id": "{each}' in line for each in ids):
                groups += re.findall(r'"group": "([\w-]+)"', line)
    assert (len(groups), len(set(groups))) == (3, 1)


def test_a_failed_worker_blocks_the_refinery_and_is_retried_alone_with_its_brief(user, model):
    second = in_turn(REFUSAL, "b again")
    model.respond = lambda call: (second if step_of(call.body_text) == "b" else echo)(call)
    run = user.finish(user.workflow(definition("swarm", *"abcd")))
    assert (run.status, statuses(run)) == ("failed", ["succeeded", "failed", "succeeded", "pending"])
    assert run.error.message.startswith("Step 'b' failed")

    run = user.finish(user.retry(run.id))
    assert order(model) in ("abcbd", "acbbd")
    assert len({call.text for call in model.calls if step_of(call.body_text) == "b"}) == 1
    assert outputs_in(model.calls[-1].body_text) == ["out of a", "b again", "out of c"]
    assert_replays(user, run)
    assert user.finish(user.fork(run.id, 3)).result["output"] == "out of d"


def test_an_assigned_analysis_works_on_the_files_and_its_chart_is_the_workflows(user, model, sales, tmp_path):
    model.respond = with_analyst(analyst := Analyst(coder=code(CHART)), echo)
    sums = step("b", assignedAgent="analysis", requiresApproval=True)
    run = user.finish(user.workflow(definition("sequence", "a", sums, "c"), [sales]))
    run = user.finish(user.decide(run.id, True, "Mind the gap."))

    assert all(text in analyst.prompts("planner")[0] for text in ("Do b.", "out of a", "Mind the gap."))
    assert outputs_in(model.calls[-1].body_text) == ["300\n\nThe 3 rows add up to 300."]
    assert [each.verified for each in user.outputs(run.id)] == [None, True, None]
    assert user.download(run, tmp_path) == [tmp_path / "b" / "sales.png"]


def test_an_assigned_research_hands_on_its_report(user, model, sales):
    asks = "<sub_questions><ask>What is the total?</ask><ask>What is the sum?</ask></sub_questions>"
    report = "<report># Sales\n\nThe total is 300 [1].</report>"
    analyst = Analyst(generator=[asks, "<sub_questions></sub_questions>"], writer=report)
    model.respond = with_analyst(analyst)
    run = user.finish(user.workflow(definition("sequence", step("a", assignedAgent="research"), "b")))
    assert (run.result["output"], run.result["steps"][0]["verified"]) == ("ok", True)
    assert "The total is 300" in outputs_in(model.calls[-1].body_text)[0]


def test_a_saved_definition_runs_many_times_and_later_edits_leave_a_run_alone(service, user, model):
    model.respond = lambda call: call.body_text
    user.saved.save_profile("poet", "Rhyme.", "strong")
    verse = step("a", prompt="On {{topic}}.", agent_profile="poet", requires_approval=True)
    saved = user.saved.save_workflow("verse", definition("sequence", verse))
    runs = [user.finish(user.workflow("verse", variables={"topic": topic})) for topic in ("tea", 7)]

    assert user.saved.save_workflow("verse", loop(1)).id == saved.id
    user.saved.delete_profile("poet")
    user.saved.delete_workflow("verse")
    assert [user.finish(user.decide(run.id, True)).result["output"] for run in runs] == ["On tea.", "On 7."]
    strong = service.stack.settings.model_for("strong")
    assert {(call.model, "Rhyme." in call.text) for call in model.calls} == {(strong, True)}
    assert [*user.saved.workflows(), *user.saved.profiles()] == []


def test_what_cannot_run_or_would_be_ignored_is_refused_at_submission(service, user, sales):
    user.saved.save_profile("cheap", model_tier="cheap")
    with service.user() as other, other.http:
        other.saved.save_profile("theirs", "Secret.")
        other.saved.save_workflow("theirs", loop(1))
    cycle, plain = definition("sequence", step("a", dependsOn=["a"])), definition("sequence", "a")
    for path, body, told in [
        ("runs", {"definition": cycle}, "'a' -> 'a'"),
        ("runs", {"definition": definition("sequence", step("a", colour="red"))}, "step 'a': colour"),
        ("runs", {"definition": loop(1, agentProfile="theirs")}, "'a' names the profile 'theirs'"),
        ("runs", {"definition": "theirs"}, "No workflow is saved as 'theirs'"),
        ("runs", {"definition": plain, "file_ids": [sales]}, "No step of this workflow reads files"),
        ("runs", {"definition": plain, "budget": {"max_rounds": 2}}, "max_rounds limits nothing"),
        ("runs", {"definition": loop(1, agentProfile="cheap"), "model": "any"}, "would override"),
        ("workflows", {"name": "n", "definition": cycle}, "'a' -> 'a'"),
        ("workflows", {"name": "n", "definition": loop(1, assignedAgent="oracle")}, "no such agent"),
        ("profiles", {"name": "n", "allowedTools": ["fly"]}, "no tool 'fly'"),
    ]:
        answer = user.http.post(f"/api/{path}", json=body | ({"kind": "workflow"} if path == "runs" else {}))
        assert (answer.status_code, told in answer.json()["detail"]) == (422, True), answer.text
    assert list(user.runs()) == []


def test_there_is_an_example_of_each_pattern_and_it_runs_as_its_comment_says(user, model, sales):
    model.respond = with_analyst(Analyst())
    assert [read_definition(path).pattern for path in EXAMPLES] == sorted(get_args(Pattern))
    runs = []
    for path in EXAMPLES:
        comment = re.match("# datamill workflow (\\S+) .*--var (.+)", path.read_text())
        assert not comment or ROOT / comment[1] == path
        name, _, value = (shlex.split(comment[2])[0] if comment else "subject=tea").partition("=")
        runs.append(user.workflow(path, variables={name: value}))
    for run in map(user.finish, runs):
        run = user.finish(user.decide(run.id, True)) if run.pending else run
        assert (run.status, run.result["output"]) == ("succeeded", "ok"), run.title


def test_the_manuals_definition_and_python_run(user, model, sales, tmp_path, monkeypatch):
    model.respond = with_analyst(Analyst())
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "workflows.md").read_text(), re.DOTALL))
    (tmp_path / "memo.yaml").write_text(blocks["yaml"])
    monkeypatch.chdir(tmp_path)
    exec(blocks["python"], names := {"client": user})
    assert (names["run"].status, statuses(names["run"])) == ("succeeded", ["succeeded"] * 2)


def test_the_command_runs_a_file_says_how_to_approve_and_prints_only_the_output(datamill, model):
    model.respond = in_turn("A draft.", "Ein Entwurf.")
    asked = datamill("workflow", ROOT / "examples/workflows/checkpoint.yaml", "--var", "change=a=b")
    assert (asked.returncode, asked.stdout, outputs_in(asked.stderr)) == (3, "", ["A draft."])
    assert model.calls[0].body_text.endswith("change: a=b")
    advice = re.search(r"datamill (decide \S+ --approve)", asked.stderr)[1].split()

    decided = datamill(*advice)
    assert (decided.returncode, decided.stdout) == (0, "Ein Entwurf.\n")
    assert "Translate it: succeeded in" in decided.stderr


@pytest.mark.slow
def test_the_commands_keep_definitions_and_profiles_and_show_outputs(datamill, model, tmp_path):
    (tmp_path / "twice.json").write_text(json.dumps(loop(2, agentProfile="poet"), indent="\t"))
    assert datamill("profiles", "save", "poet", "--instructions", "Rhyme.").returncode == 0
    assert datamill("workflows", "save", "twice", "twice.json").returncode == 0
    assert datamill("workflows", "list").stdout == "twice  loop, 1 step(s)\n"
    assert json.loads(datamill("profiles", "list", "--json").stdout)[0]["instructions"] == "Rhyme."

    run = json.loads(datamill("workflow", "twice", "--json").stdout)
    assert re.findall(r"== A, iteration (\d): succeeded.*\nok", datamill("outputs", run["id"]).stdout) == [
        "1",
        "2",
    ]
    assert [datamill(noun, "delete", "twice").returncode for noun in ("workflows", "profiles")] == [0, 1]
    assert "No workflow is saved as 'twice'" in datamill("workflow", "twice").stderr
