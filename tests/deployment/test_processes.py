"""Datamill as separate processes, against servers that are not its own."""

import io
import json
import os
import re
import shutil
import subprocess

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from datamill import Client
from store.buckets import BucketBlobs
from store.errors import StorageDown
from store.ids import new_id
from tests.deployment.conftest import ROOT, answers, free_port, process
from tests.kit.analyst import SALES, TOTAL, Analyst, code
from tests.kit.listener import listener
from tests.kit.stack import COMMAND
from tests.kit.waiting import until

pytestmark = [pytest.mark.deployment, pytest.mark.timeout(600)]

CHART = code(TOTAL + "sales.plot().figure.savefig('chart.png')\n")


@pytest.fixture
def datamill(tmp_path):
    def run(environment, *arguments):
        return subprocess.run(
            [COMMAND, *arguments], env=environment, cwd=tmp_path, capture_output=True, text=True
        )

    return run


@pytest.fixture
def start(running, tmp_path):
    """Each process gets a home of its own, unless it is told one."""

    def start_one(environment, *arguments, home=None):
        own = environment | {"DATAMILL_HOME": str(home or tmp_path / str(new_id()))}
        running.enter_context(process(COMMAND, *arguments, log=tmp_path / "log", env=own, cwd=tmp_path))

    def start_all(environment, webs=1, computes=1, **options):
        for queue in ["think", *["compute"] * computes]:
            start_one(environment, "worker", queue, "--slots", 1 if queue == "compute" else 20, **options)
        ports = [free_port() for _ in range(webs)]
        for port in ports:
            start_one(environment, "web", "--port", port, **options)
        until(lambda: all(answers(f"http://127.0.0.1:{port}/readyz") for port in ports), 120)
        return [f"http://127.0.0.1:{port}" for port in ports]

    return start_all


def first_key(datamill, environment):
    assert datamill(environment, "migrate").returncode == 0
    datamill(environment, "users", "add", "you@example.com", "--no-password")
    return datamill(environment, "users", "key", "you@example.com").stdout.strip()


def ask(client, model, tmp_path):
    model.respond = Analyst(coder=CHART)
    (tmp_path / "sales.csv").write_text(SALES)
    run = client.wait(client.ask("What is the total?", client.upload(tmp_path / "sales.csv")).id)
    assert (run.result["answer"], run.result["verified"]) == ("300", True), run.error
    return run


def test_the_procfile_runs_and_tells_logs_traces_and_the_doctor(
    running, environment, model, datamill, tmp_path
):
    collector, port = running.enter_context(listener()), free_port()
    environment |= {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": "100"}
    environment |= {"DATAMILL_LOG_LEVEL": "info", "PORT": str(port), "no_proxy": "127.0.0.1"}
    sick = datamill(environment | {"ANTHROPIC_API_KEY": ""}, "doctor")
    assert (sick.returncode, "Run `datamill migrate`" in sick.stdout, "FAIL  model" in sick.stdout) == (
        1,
        True,
        True,
    )

    shutil.copy(ROOT / "Procfile", tmp_path)
    subprocess.run(["honcho", "start", "release"], env=environment, cwd=tmp_path, check=True)
    honcho = ["honcho", "start", "--no-prefix", "web", "think", "compute"]
    running.enter_context(process(*honcho, log=tmp_path / "log", env=environment, cwd=tmp_path))
    until(lambda: answers(f"http://127.0.0.1:{port}/readyz"), 120)
    well = datamill(environment, "doctor")
    assert well.returncode == 0, well.stdout
    key = first_key(datamill, environment)
    run = ask(Client(f"http://127.0.0.1:{port}", key), model, tmp_path)

    def spans():
        sent = (ExportTraceServiceRequest.FromString(each.body) for each in collector.requests)
        scopes = (
            scope for each in sent for resource in each.resource_spans for scope in resource.scope_spans
        )
        return {span.span_id: span for scope in scopes for span in scope.spans}

    until(lambda: {"POST /api/runs", "analysis finalize"} <= {span.name for span in spans().values()})
    by_id = spans()
    call = next(span for span in by_id.values() if span.name == "AskModel")
    step = by_id[call.parent_span_id]
    assert (step.name, by_id[step.parent_span_id].name) == ("analysis plan", "POST /api/runs")

    log = (tmp_path / "log").read_text()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert sum(line.get("run_id") == str(run.id) for line in lines) == run.usage.steps
    assert not any(secret in log for secret in (key, environment["ANTHROPIC_API_KEY"], "North", ":word@"))


def test_redis_behind_tls_is_not_trusted_unseen(environment, tmp_path):
    url = environment["REDIS_URL"].partition("?")[0]
    script = f"from workers.broker import Broker; Broker({url!r}).celery.connection().channel()"
    refused = subprocess.run(["python", "-c", script], env=environment, capture_output=True, text=True)
    assert "CERTIFICATE_VERIFY_FAILED" in refused.stderr


def test_processes_that_share_no_disk_complete_runs(environment, bucket, model, datamill, start, tmp_path):
    environment |= bucket.variables
    key = first_key(datamill, environment)
    urls = start(environment, webs=2, computes=2)
    workspace = Client(urls[0], key).create_workspace("Shared").id
    one, other = (Client(url, key, workspace) for url in urls)

    (chart,) = other.download(ask(one, model, tmp_path), tmp_path / "out")
    assert chart.read_bytes().startswith(b"\x89PNG")
    for number in range(70):
        (tmp_path / "out" / f"{number}.txt").write_text(f"note {number}")
    batch = other.wait(other.batch({"type": "parse"}, one.upload(*(tmp_path / "out").glob("*.txt"))).id)
    assert (
        len(one.export(batch.id, tmp_path / "all.jsonl").read_text().splitlines())
        == batch.result["succeeded"]
        == 70
    )
    model.respond = lambda call: "OK"
    assert "ok    storage" in datamill(environment, "doctor").stdout
    assert "the AWS keys" in datamill(environment | {"AWS_SECRET_ACCESS_KEY": "wrong"}, "doctor").stdout

    assert len(bucket.objects()) > 140
    one.delete_workspace(workspace)
    assert bucket.objects() == []


def test_the_cache_is_bounded_and_loses_nothing(bucket, monkeypatch, tmp_path):
    for name, value in bucket.variables.items():
        monkeypatch.setenv(name, value)
    blobs, workspace, hashes = BucketBlobs(tmp_path, "s3://blobs", cache_bytes=2500), new_id(), []
    for number in range(5):
        with blobs.drafted(io.BytesIO(bytes([number]) * 1000)) as draft:
            blobs.place(workspace, [draft])
        hashes.append(draft.blob.sha256)
        path = blobs.path(workspace, draft.blob.sha256)
        os.utime(path, (0, path.stat().st_mtime - 3600 + number))
    blobs.trim()
    assert {path.name for path in tmp_path.glob(f"*/{workspace}/*/*")} == set(hashes[3:])
    assert blobs.path(workspace, hashes[0]).read_bytes() == bytes(1000)
    blobs.remove([(workspace, hashes[0])])
    with pytest.raises(StorageDown, match="NoSuchKey"):
        blobs.path(workspace, hashes[0])


def test_the_documented_backup_restores_everything(
    environment, new_database, model, datamill, start, tmp_path
):
    manual = (ROOT / "docs" / "operations.md").read_text().partition("## Backup")[2]
    backup, restore = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[:2]
    key = first_key(datamill, environment)
    (url,) = start(environment, home=environment["DATAMILL_HOME"])
    run = ask(Client(url, key), model, tmp_path)
    subprocess.run(["bash", "-ec", backup], env=environment, cwd=tmp_path, check=True)

    environment |= {"DATABASE_URL": new_database(), "DATAMILL_HOME": str(tmp_path / "restored")}
    environment["REDIS_URL"] = environment["REDIS_URL"].replace("/0?", "/1?")
    subprocess.run(["bash", "-ec", restore], env=environment, cwd=tmp_path, check=True)
    client = Client(*start(environment, home=environment["DATAMILL_HOME"]), key)
    assert client.run(run.id) == run
    assert client.wait(client.replay(run.id, execute=True).id).result["identical"]
    assert len(list(client.memories())) == 1
    client.delete_file(next(client.files()).id)
    assert list(client.memories()) == []
