"""Batches through the whole service."""

import csv
import io
import json
import signal
import subprocess
import threading
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest

from bench.invoices import reply_for, write_invoices
from datamill import ApiError, Client
from datamill.models.runs import Budget
from tests.kit.analyst import SALES, Analyst
from tests.kit.model_server import Delay, Fail
from tests.kit.stack import COMMAND, clean_environment, command
from tests.kit.waiting import until
from tests.workers.test_analysis import zipped

SCHEMA_FILE = Path(__file__).parents[2] / "examples" / "invoices" / "invoice.json"
EXTRACT = {"type": "extract", "schema": json.loads(SCHEMA_FILE.read_text())}


def exported(user, run, format, **params):
    answer = user.http.get(f"/api/runs/{run.id}/export", params={"format": format, **params})
    return answer.raise_for_status().content


def lines(user, run):
    return [json.loads(line) for line in exported(user, run, "jsonl").splitlines()]


def statuses(user, run):
    return {item.file: item.status for item in user.items(run.id)}


@pytest.fixture
def invoices(model, tmp_path):
    """Six invoices in a folder, with the right data by name, and a model that reads them well."""
    (tmp_path / "in").mkdir()
    model.respond = lambda call: reply_for(call.text)
    return {f"in/{name}": data for name, data in write_invoices(tmp_path / "in", 6, seed=1).items()}


@pytest.fixture
def uploaded(user, invoices, tmp_path):
    user.upload(tmp_path / "in")
    return invoices


def test_parse_gives_every_input_one_row_and_a_bad_file_fails_alone(user):
    user.put("sales.csv", SALES)
    user.put("broken.pdf", b"%PDF-1.7 cut short")
    user.put("more.zip", zipped(**{f"{number:02}_txt": f"note {number}" for number in range(40)}))
    run = user.finish(user.batch({"type": "parse"}))

    assert (run.status, run.result["total"], run.result["succeeded"], run.result["failed"]) == (
        "succeeded",
        42,
        41,
        1,
    )
    broken, *notes, sales = lines(user, run)
    assert (broken["status"], bool(broken["error"])) == ("failed", True)
    assert [(note["file"], note["text"]) for note in notes] == [
        (f"more_zip/{n:02}.txt", f"note {n}") for n in range(40)
    ]
    assert sales["tables"][0]["rows"] == [["North", 120.5], ["South", 80.25], ["North", 99.25]]
    assert len(list(user.children(run.id))) == 2
    assert user.finish(user.replay(run.id)).result["identical"]


def test_a_script_sees_one_file_and_its_text_stays_text_in_every_export(user):
    for name, text in {"a.txt": "=1+1", "b.txt": "{=SUM(A1)}", "c.txt": "é" * 40_000}.items():
        user.put(name, text)
    code = "import glob\n(name,) = glob.glob('*')\n"
    code += "result = {'text': open(name).read(), 'change': -5, 'id': 10**17 + 1}"
    run = user.finish(user.batch({"type": "script", "code": code}))

    first = next(csv.DictReader(io.StringIO(exported(user, run, "csv").decode())))
    assert (first["file"], first["status"], first["result.text"], first["result.change"]) == (
        "a.txt",
        "succeeded",
        "'=1+1",
        "-5",
    )
    heading, *rows = openpyxl.load_workbook(io.BytesIO(exported(user, run, "xlsx")))["files"].rows
    cells = [{name.value: cell for name, cell in zip(heading, row, strict=True)} for row in rows]
    assert [(row["result.text"].value, row["result.text"].data_type) for row in cells[:2]] == [
        ("=1+1", "s"),
        ("{=SUM(A1)}", "s"),
    ]
    assert (cells[0]["result.change"].value, cells[0]["result.id"].value) == (-5, "100000000000000001")
    assert (
        "".join(cell.value for name, cell in cells[2].items() if name.startswith("result.text"))
        == "é" * 40_000
    )
    table = pq.read_table(io.BytesIO(exported(user, run, "parquet")))
    assert (table["result.change"].to_pylist(), table["result.text"][0].as_py()) == ([-5] * 3, "=1+1")


def test_ask_runs_an_analysis_for_each_file_and_an_unverified_one_needs_review(user, model, sales):
    model.respond = Analyst(finalizer="<answer>310</answer><explanation>Trust me.</explanation>")
    run = user.finish(user.batch({"type": "ask", "question": "What is the total?"}))
    (row,) = lines(user, run)
    assert (row["status"], row["answer"], row["verified"]) == ("needs_review", "300", False)


def test_the_command_extracts_a_folder_to_a_workbook_and_pays_for_no_file_twice(
    user, model, invoices, tmp_path
):
    def extract():
        variables = {"DATAMILL_URL": user.service.url, "DATAMILL_TOKEN": user.key}
        return command(
            "batch", "in", "--schema", SCHEMA_FILE, "--out", "in/all.xlsx", cwd=tmp_path, **variables
        )

    assert "6 of 6 file(s) done" in extract().stdout
    book = openpyxl.load_workbook(tmp_path / "in" / "all.xlsx")
    heading, *rows = book["files"].values
    totals = {row[0]: (row[1], row[heading.index("total")]) for row in rows}
    assert totals == {name: ("succeeded", data["total"]) for name, data in invoices.items()}
    assert book["lines"].max_row - 1 == sum(len(data["lines"]) for data in invoices.values())

    paid = len(model.calls)
    assert "$0.00: 6 succeeded, 6 reused" in extract().stdout
    assert len(model.calls) == paid

    elsewhere = Client(user.service.url, user.key, user.create_workspace("Elsewhere").id)
    assert (
        elsewhere.wait(
            elsewhere.batch(EXTRACT, elsewhere.upload(tmp_path / "in" / next(iter(invoices))[3:])).id
        ).result["reused"]
        == 0
    )


def test_an_interrupted_command_goes_on_with_the_same_batch(user, model, invoices, tmp_path):
    go_on = threading.Event()
    model.respond = lambda call: go_on.wait(60) and reply_for(call.text)
    environment = clean_environment(DATAMILL_URL=user.service.url, DATAMILL_TOKEN=user.key)

    def start():
        return subprocess.Popen(
            [COMMAND, "batch", "in", "--schema", SCHEMA_FILE],
            cwd=tmp_path,
            env=environment,
            stderr=subprocess.PIPE,
        )

    with start() as first:
        until(lambda: model.calls)
        first.send_signal(signal.SIGINT)
        assert b"not cancelled" in first.stderr.read()
    with start() as second:
        (run,) = user.runs()
        assert str(run.id).encode() in second.stderr.readline()
        go_on.set()
        assert second.wait() == 0
    assert [each.id for each in user.runs()] == [run.id]


def test_results_and_progress_are_live_and_a_cancelled_batch_keeps_a_row_for_every_file(
    user, model, uploaded
):
    model.respond = lambda call: reply_for(call.text) if model.calls.index(call) < 2 else Delay(120)
    run = user.batch(EXTRACT)
    progress = next(event.data for event in user.watch(run.id) if event.data.get("succeeded") == 2)
    assert (progress["total"], progress["cost_usd"] > 0) == (6, True)
    assert [item.data["total"] for item in user.items(run.id, "succeeded")] == [
        uploaded[item.file]["total"] for item in user.items(run.id, "succeeded")
    ]
    user.cancel(run.id)
    assert user.wait(run.id).result["cancelled"] == 4
    assert sorted(row["status"] for row in lines(user, run)) == ["cancelled"] * 4 + ["succeeded"] * 2


def test_retry_does_only_the_failed_files(user, model, uploaded):
    unlucky = next(iter(uploaded.values()))["invoice_number"]
    model.respond = lambda call: Fail(400) if unlucky in call.body_text else reply_for(call.text)
    run = user.finish(user.batch(EXTRACT))
    assert (run.stop_reason, run.result["failed"]) == ("some_failed", 1)

    model.calls.clear()
    model.respond = lambda call: reply_for(call.text)
    user.retry(run.id)
    assert (user.wait(run.id).result["succeeded"], len(model.calls)) == (6, 1)


def test_a_wrong_key_stops_the_batch_as_a_whole_and_an_outage_makes_it_wait(user, model, uploaded):
    model.respond = lambda call: Fail(401, "invalid x-api-key")
    run = user.finish(user.batch(EXTRACT, model="claude-opus-5-6"))
    assert (run.status, run.stop_reason, run.result["failed"]) == ("needs_human", "bad_key", 0)

    model.respond = lambda call: Fail(429, "slow down", {"retry-after": "4"})
    until(
        lambda: (
            not user.service.sql("SELECT 1 FROM runs WHERE parent_id = %s AND schedule = 'leased'", run.id)
        )
    )
    user.decide(run.id, True)
    until(lambda: "run.waiting" in user.event_types(run.id))
    model.respond = lambda call: reply_for(call.text)
    assert user.wait(run.id).result["succeeded"] == 6


def test_a_sample_estimates_the_cost_and_is_not_paid_for_again(user, model, uploaded):
    sample = user.finish(user.batch(EXTRACT, sample=2))
    assert sample.result["estimated_cost_usd"] == pytest.approx(3 * sample.usage.cost_usd, abs=1e-4)
    whole = user.finish(user.batch(EXTRACT, budget=Budget(max_cost_usd=2)))
    assert (whole.result["reused"], whole.result["succeeded"], len(model.calls)) == (2, 6, 6)


def test_a_reviewer_corrects_and_accepts_and_the_original_stays(user, model, invoices, tmp_path):
    name, right = next(iter(invoices.items()))
    run = user.finish(user.batch(EXTRACT | {"rules": ["total == 1"]}, user.upload(tmp_path / name)))
    (item,) = user.items(run.id, "needs_review")

    for wrong in ({"/total": "a lot"}, {"/totl": 1}, {"total": 1}, {"/lines/99/amount": 1}):
        with pytest.raises(ApiError) as refused:
            user.review(run.id, item.number, wrong)
        assert refused.value.status == 422
    reviewed = user.review(run.id, item.number, {"/total": 1}, note="Checked by phone.")
    assert (reviewed.status, reviewed.data["total"], reviewed.result) == ("succeeded", 1, item.result)
    (row,) = lines(user, run)
    assert (row["data"]["total"], row["original"]["total"], row["corrected"]) == (
        1,
        right["total"],
        ["/total"],
    )
    assert user.run(run.id).result["needs_review"] == 0


def test_an_invalid_schema_is_refused_at_submission(user, sales):
    with pytest.raises(ApiError) as refused:
        user.batch({"type": "extract", "schema": {"type": "object", "properties": {"a": {"type": "money"}}}})
    assert (refused.value.status, list(user.runs())) == (422, [])


def test_files_fan_out_as_groups_a_window_at_a_time(service, user, model):
    user.http.post("/api/files", files=[("files", (f"{number}.txt", b"x")) for number in range(60)])
    groups = []
    with service.redis.monitor() as monitor:
        run = user.finish(user.batch({"type": "script", "code": "pass"}))
        service.redis.echo("seen enough")
        ids = {str(child.id) for child in user.children(run.id)}
        while "seen enough" not in (line := monitor.next_command()["command"]):
            if line.startswith("LPUSH") and line.partition('"id": "')[2][:36] in ids:
                groups.append(line.partition('"group": "')[2][:36])
    assert (len(groups), all(groups)) == (60, True)
    assert max(map(groups.count, groups)) == 22  # The workers' slots.
