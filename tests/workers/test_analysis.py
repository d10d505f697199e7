"""Analyses and scripts through the whole service."""

import base64
import io
import json
import re
import threading
import zipfile

import openpyxl
import pytest

from tests.kit.analyst import LOAD, SALES, TOTAL, Analyst, code, final, route, step, verdict
from tests.kit.model_server import Fail, Say
from tests.kit.waiting import until
from workers.broker import KEY_PREFIX

CHART = TOTAL + "import matplotlib.pyplot as plt\nsales.plot.bar()\nplt.savefig('sales.png')\n"


def test_a_question_gets_a_verified_answer_with_its_script_and_chart(user, model, sales, tmp_path):
    model.respond = analyst = Analyst(coder=code(CHART))
    run = user.finish(user.ask("What is the total amount?"))

    assert (run.status, run.stop_reason) == ("succeeded", "verified")
    assert (run.result["answer"], run.result["verified"], run.result["code"]) == ("300", True, CHART)
    assert run.result["stdout"] == "rows 3 total 300.0\n"
    assert run.result["files_read"] == ["sales.csv"]
    assert analyst.roles == ["planner", "coder", "verifier", "finalizer"]
    assert [len(call.images) for call in model.calls] == [0, 0, 1, 0]
    (chart,) = user.download(run, tmp_path)
    assert chart.read_bytes().startswith(b"\x89PNG")
    assert user.http.get(f"/api/runs/{run.id}/artifacts/sales.png").content == chart.read_bytes()


def test_the_journal_holds_every_prompt_reply_and_cent(user, model, sales):
    model.respond = Analyst()
    run = user.finish(user.ask("What is the total amount?"))
    steps = list(user.steps(run.id))

    assert [each.phase for each in steps] == ["analyze", "plan", "code", "execute", "verify", "finalize"]
    asked = [call for each in steps for call in each.calls if call.effect == "AskModel"]
    assert [(call.request["body"], call.response["text"]) for call in asked] == [
        (call.body_text, call.reply) for call in model.calls
    ]
    assert (
        user.http.get(f"/api/runs/{run.id}/blobs/{asked[0].request['context']}").text in model.calls[0].text
    )
    assert run.usage.output_tokens == sum(call.usage["output_tokens"] for call in model.calls)
    assert run.usage.cost_usd == pytest.approx(sum(each.spending.cost_usd for each in steps))
    assert run.usage.cost_usd > 0


def test_all_roles_share_one_cached_prefix(user, model, sales):
    user.put("manual.md", "# Manual\n\n" + "Amounts are in euros and include tax. " * 400)
    model.respond = Analyst()
    run = user.finish(user.ask("What is the total amount?"))

    assert len({(call.model, call.text.removesuffix(call.body_text)) for call in model.calls}) == 1
    written = model.calls[0].usage["cache_write_tokens"]
    assert written > 3000
    assert (run.usage.cache_write_tokens, run.usage.cache_read_tokens) == (written, 3 * written)


def test_the_broker_carries_one_chain_for_each_iteration(service, user, model, sales):
    model.respond = Analyst(verifier=[verdict("insufficient"), verdict()], coder=[code(LOAD), code(TOTAL)])
    messages = []
    with service.redis.monitor() as monitor:
        run = user.finish(user.ask("What is the total amount?"))
        service.redis.echo("seen enough")
        while "seen enough" not in (line := monitor.next_command()["command"]):
            if line.startswith(f"LPUSH {KEY_PREFIX}") and str(run.id) in line:
                messages.append(celery_message(line))

    assert messages == [
        ("compute", []),
        *[("think", ["compute", "think"]), ("compute", ["think"]), ("think", [])] * 2,
    ]


def celery_message(line):
    body = re.search(r'"body": "([^"]+)"', line)[1]
    (_, dispatch), keywords, embedded = json.loads(base64.b64decode(body))
    assert (type(dispatch), keywords) == (int, {}), "a message holds only a run's id and a dispatch number"
    queue = line.split()[1].removeprefix(KEY_PREFIX).partition(":")[0]
    return queue, [link["options"]["queue"] for link in reversed(embedded["chain"] or [])]


def test_a_failed_script_is_repaired_and_a_wrong_step_dropped(user, model, sales):
    model.respond = analyst = Analyst(
        planner=[step("Average the amounts."), step("Sum the amounts.")],
        coder=[code(LOAD + "result = sales.amuont.mean()\n"), code(TOTAL)],
        debugger=code(LOAD + "result = sales.amount.mean()\n"),
        verifier=[verdict("insufficient", "That is the mean."), verdict()],
        router=route("drop 1"),
    )
    run = user.finish(user.ask("What is the total amount?"))

    assert (run.result["answer"], run.result["plan"], run.usage.rounds) == ("300", ["Sum the amounts."], 2)
    assert "amuont" in analyst.prompts("debugger")[0].partition("<error>")[2]
    plans = [event["data"] for event in user.events(run.id) if event["type"] == "plan.updated"]
    assert plans[1] == {"steps": [], "dropped": ["Average the amounts."]}


def test_an_answer_that_the_script_did_not_give_is_never_shown_or_verified(user, model, sales):
    model.respond = Analyst(finalizer=final("310"))
    run = user.finish(user.ask("What is the total amount?"))
    assert (run.result["answer"], run.result["verified"], run.stop_reason) == ("300", False, "unverified")
    assert "'310'" in run.result["doubts"][0]


def test_an_unknown_format_is_probed_before_planning(user, model, sales):
    user.put("readings.xyz", b"\x00\x01MAGIC42")
    model.respond = analyst = Analyst(
        analyzer=code("print(open('readings.xyz', 'rb').read()[2:].decode().lower())\n")
    )
    assert user.finish(user.ask("What is the total amount?")).result["verified"]
    assert analyst.roles[0] == "analyzer"
    assert "magic42" in analyst.prompts("planner")[0]


def test_a_workbook_is_described_to_the_model(user, model, sales):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Targets for 2026"], [], ["Region", "Target"], ["North", 250], ["South", 175]]:
        book.active.append(row)
    book.save(saved)
    user.put("plans/targets.xlsx", saved.getvalue())
    model.respond = Analyst()
    user.finish(user.ask("What is the total amount?"))
    assert all(text in model.calls[0].text for text in ["plans/targets.xlsx", "Targets for 2026", "175"])


def test_a_follow_up_sees_the_earlier_work_and_files(user, model, sales):
    model.respond = Analyst()
    first = user.finish(user.ask("What is the total amount?", [sales]))
    user.put("unrelated.csv", "a\n1\n")
    model.respond = analyst = Analyst()
    assert user.finish(user.ask("And is that right?", follows=first.id)).status == "succeeded"
    assert all(text in analyst.prompts("planner")[0] for text in ["What is the total amount?", TOTAL, "300"])
    assert "unrelated.csv" not in model.calls[-1].text


@pytest.mark.parametrize(
    ("reply", "code_", "calls"),
    [
        (Fail(401, "invalid x-api-key"), "bad_key", 1),
        (Say("", "refusal"), "refused", 1),
        (Say("<step>Sum", "max_tokens"), "truncated", 2),
        ("No tags here.", "malformed", 2),
        (Fail(400, "prompt is too long: 300000 tokens > 200000 maximum"), "prompt_too_long", 3),
    ],
)
def test_each_bad_reply_has_its_own_ending_and_none_loops(user, model, sales, reply, code_, calls):
    model.respond = lambda call: reply
    run = user.finish(user.ask("What is the total amount?"))
    assert (run.status, run.error.code, len(model.calls)) == ("failed", code_, calls)
    assert user.finish(user.replay(run.id)).result["identical"]


def test_a_long_retry_after_frees_the_worker(service, user, model, sales):
    busy = Fail(429, "slow down", {"retry-after": "4"})
    model.respond = Analyst(planner=[busy, step()])
    run = user.ask("What is the total amount?", model="claude-haiku-5-5")
    until(lambda: service.sql("SELECT 1 FROM runs WHERE id = %s AND schedule = 'timer'", run.id))
    assert user.finish(run).result["verified"]
    assert model.calls[1].started - model.calls[0].started >= 4
    assert {call.model for call in model.calls} == {"claude-haiku-5-5"}
    assert "run.waiting" in user.event_types(run.id)


def test_a_run_of_unreadable_files_fails_before_any_model_call(user, model):
    user.put("empty.csv", b"")
    run = user.finish(user.ask("What is the total?"))
    assert (run.error.code, model.calls) == ("unreadable_files", [])
    assert "empty.csv" in run.error.message


def test_a_script_sees_its_files_by_name_and_no_others(user):
    given = [user.put("q1/report.csv", "one"), user.put("q2/report.csv", "two")]
    user.put("secret.csv", "three")
    script = (
        "import glob\nprint([open(name).read() for name in sorted(glob.glob('**/*.csv', recursive=True))])"
    )
    assert user.finish(user.script(script, given)).result["stdout"] == "['one', 'two']\n"


def test_a_script_gets_none_of_the_workers_secrets(service, user):
    script = f"import os\nprint(dict(os.environ))\nopen({str(service.home / 'secret.key')!r})"
    run = user.finish(user.script(script))
    assert (run.status, run.result["error"]["type"]) == ("failed", "PermissionError")
    assert not any(text in run.result["stdout"] for text in ["DATABASE_URL", "ANTHROPIC", "DATAMILL_SECRET"])


def test_compute_workers_are_not_given_the_model_key(service):
    environments = {name: child.env for name, child in service.stack.processes.items()}
    assert "ANTHROPIC_API_KEY" in environments["think-1"]
    assert "ANTHROPIC_API_KEY" not in environments["compute-1"]


def test_a_limit_that_is_hit_is_named(user):
    run = user.finish(user.script("while True: print('x' * 10_000)"))
    assert (run.status, run.error.code, run.result["limit"]) == ("failed", "output_limit", "output")


def test_what_postgres_cannot_store_does_not_fail_a_run(user):
    run = user.finish(user.script(r"print('a\0b'); result = [float('nan'), 'c\ud800', 2**70]"))
    assert run.status == "succeeded"
    assert run.result["declared"]["value"][::2] == [None, 2**70]
    assert "\0" not in run.result["stdout"]


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def test_an_archive_is_unpacked_into_files(user):
    archive = user.put("in/data.zip", zipped(sales_csv=SALES, more_zip=zipped(note_txt="deep")))
    script = (
        TOTAL.replace("sales.csv", "in/data_zip/sales.csv")
        + "print(open('in/data_zip/more_zip/note.txt').read())"
    )
    assert user.finish(user.script(script, [archive])).result["stdout"] == "rows 3 total 300.0\ndeep\n"

    until(lambda: len(list(user.files())) == 4)
    assert user.finish(user.script(script)).status == "succeeded"
    user.delete_file(archive)
    assert list(user.files()) == []


def test_archives_nested_too_deep_are_refused(user):
    content = zipped(a_txt="x")
    for _ in range(4):
        content = zipped(inner_zip=content)
    run = user.finish(user.script("pass", [user.put("bomb.zip", content)]))
    assert run.error.code == "bad_archive"
    assert "4 archives deep" in run.error.message


def test_one_content_is_read_once_however_many_ask(service, user):
    copies = [user.put(f"copy{number}.csv", SALES) for number in range(3)]
    readers = [threading.Thread(target=user.describe, args=(copy,)) for copy in copies]
    for reader in readers:
        reader.start()
    for reader in readers:
        reader.join()
    assert len(service.sql("SELECT 1 FROM readings WHERE workspace_id = %s", user.workspace)) == 1
    assert len(service.sql("SELECT 1 FROM blobs WHERE workspace_id = %s", user.workspace)) == 2
