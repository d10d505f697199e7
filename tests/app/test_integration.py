"""What other programs build on: the API's description, server-sent events, other origins and metrics."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from playwright.sync_api import sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from tests.kit.analyst import Analyst
from tests.kit.listener import listener
from tests.kit.stack import METRICS_TOKEN, OTHER_ORIGIN, clean_environment
from tests.kit.waiting import until

STREAM = {"Accept": "text/event-stream"}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
FROM_A_BROWSER = """async ([url, key]) => {
  const post = (path, body) => fetch(url + path, {
    method: "POST", headers: {Authorization: `Bearer ${key}`, "Content-Type": "application/json"}, body,
  }).then((answer) => answer.json());
  const run = `/api/runs/${(await post("/api/runs", '{"kind": "script", "code": "pass"}')).id}`;
  const last = async (Source, base, path) => {
    const source = new Source(`${base}${run}/${path}?ticket=${(await post(`${run}/ticket`)).ticket}`);
    return new Promise((resolve, reject) => {
      source.onerror = reject;
      source.onmessage = ({data}) => data.includes("run.finished") && resolve(JSON.parse(data).data.status);
    }).finally(() => source.close());
  };
  return [await last(WebSocket, url.replace("http", "ws"), "ws"), await last(EventSource, url, "events")];
}"""


def test_real_events_and_results_fit_the_description(user, model, sales):
    model.respond = Analyst()
    run, api = user.finish(user.ask("Total?")), user.http.get("/openapi.json").json()

    def fits(value, name):
        return Draft202012Validator(api | {"$ref": f"#/components/schemas/{name}"}).is_valid(value)

    events = user.events(run.id)
    assert [event["type"] for event in events if not fits(event, "Event")] == []
    assert not fits(events[-1] | {"data": {}}, "Event")
    assert fits(run.result, "AnalysisResult")
    assert user.http.get(f"/api/runs?search={'x' * 9000}").json()["status"] == 414
    assert "POST /api/runs/{run_id}/fork" in user.http.get("/api/docs").text


@pytest.mark.deployment
@pytest.mark.timeout(1200)
def test_schemathesis_finds_no_server_error_and_no_mismatch(service, user, model, sales, tmp_path):
    model.respond = Analyst()
    run = user.finish(user.ask("Total?"))
    known = f'[parameters]\nrun_id = "{run.id}"\nfile_id = "{sales}"\nworkspace_id = "{user.workspace}"\n'
    (tmp_path / "schemathesis.toml").write_text(known)
    # Its made-up addresses must not be sent webhooks, and it must not revoke its own key.
    left_out = "^(add_webhook|revoke_key|delete_run|delete_file|delete_all_files)$"
    arguments = ["--checks", CHECKS, "--max-examples", "20", "--seed", "1", "--phases", "coverage,fuzzing"]
    arguments += ["--header", f"Authorization: Bearer {user.key}", "--exclude-operation-id-regex", left_out]
    program = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{service.url}/openapi.json",
        *arguments,
    ]
    environment = clean_environment(no_proxy="127.0.0.1")
    ran = subprocess.run(program, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-20_000:]


def test_server_sent_events_are_the_same_events_and_go_on_from_the_last(user):
    run = user.script("import time; time.sleep(0.2)")
    path = f"/api/runs/{run.id}/events"

    def streamed(after=""):
        answer = user.http.get(path, headers=STREAM | {"Last-Event-ID": after})
        return answer.status_code, [
            json.loads(line[6:]) for line in answer.text.split("\n") if line[:6] == "data: "
        ]

    assert streamed() == (200, events := user.events(run.id))
    assert (streamed("2"), streamed(str(len(events)))) == ((200, events[2:]), (204, []))


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_app_works_from_an_allowed_origin_and_no_other(service, user):
    def blank(_):
        return 200, {"Content-Type": "text/html"}, b"<title>App</title>"

    with (
        listener(blank, "127.0.0.2", int(OTHER_ORIGIN.rpartition(":")[2])) as allowed,
        listener(blank, "127.0.0.2") as stranger,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(allowed.url)
        assert page.evaluate(FROM_A_BROWSER, [service.url, user.key]) == ["succeeded", "succeeded"]
        page.goto(stranger.url)
        with pytest.raises(Exception, match="Failed to fetch"):
            page.evaluate(FROM_A_BROWSER, [service.url, user.key])
    assert len(list(user.runs())) == 1


def test_metrics_need_their_own_token_and_show_who_is_waiting(user, model):
    def gauges():
        answer = user.http.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
        samples = (each for family in text_string_to_metric_families(answer.text) for each in family.samples)
        return {each.name[15:]: each.value for each in samples if each.labels["queue"] == "think"}

    assert user.http.get("/metrics").status_code == 401
    go_on = threading.Event()
    model.respond = lambda call: go_on.wait(30) and "ok"
    runs = user.start_many("chat", [{"name": "a", "turns": 1}] * 26)
    user.pause(runs[-1])
    busy = until(lambda: (now := gauges())["running"] == 20 and now)
    assert (busy["depth"], busy["slots"], busy["workers"], busy["oldest_wait_seconds"] > 0) == (
        5,
        20,
        1,
        True,
    )
    go_on.set()
    until(lambda: gauges() == {"depth": 0, "oldest_wait_seconds": 0, "running": 0, "workers": 1, "slots": 20})
