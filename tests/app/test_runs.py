import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.kit.waiting import until

SCRIPT = {"kind": "script", "code": "pass"}


def socket_to(user, run_id, query="", headers=None, **options):
    address = f"{user.service.url.replace('http', 'ws')}/api/runs/{run_id}/ws?{query}"
    return connect(
        address, additional_headers=user.headers if headers is None else headers, proxy=None, **options
    )


def drain(socket):
    events = []
    try:
        while True:
            events.append(json.loads(socket.recv(30)))
    except ConnectionClosed as closed:
        return events, closed.rcvd.code


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (SCRIPT | {"fileIds": []}, "fileIds"),
        (SCRIPT | {"budget": {"max_round": 1}}, "max_round"),
        (SCRIPT | {"budget": {"max_cost_usd": -1}}, "max_cost_usd"),
        (SCRIPT | {"budget": {"max_steps": 10**12}}, "max_steps"),
        (SCRIPT | {"code": "a\0"}, "NUL"),
        ({"kind": "poem"}, "analysis"),
        ({"kind": "analysis", "question": "  "}, "blank"),
        ({"kind": "analysis", "question": "Why?"}, "no files"),
        ({"kind": "analysis", "question": "Why?", "model": "gpt-0"}, "not allowed"),
        (b'{"kind": "script", "code": "\\ud800"}', "Invalid JSON"),
        (b"[" * 100_000, "Invalid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_a_problem_document_that_names_the_cause(user, body, named):
    answer = user.http.post("/api/runs", content=body if isinstance(body, bytes) else json.dumps(body))
    assert (answer.status_code, answer.headers["Content-Type"]) == (422, "application/problem+json")
    assert named in answer.json()["detail"]
    assert list(user.runs()) == []


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/runs/7", 404),
        ("PUT", "/api/runs", 405),
        ("GET", "/api/runs?staus=x", 422),
        ("GET", "/api/runs?kind=%00", 422),
    ],
)
def test_every_error_is_a_problem_document(user, method, path, status):
    assert user.http.request(method, path).json()["status"] == status


@pytest.mark.parametrize(
    ("names", "said"), [(["a.csv", "a.csv"], "Two different files"), (["a", "a/b/c"], "a file and a folder")]
)
def test_files_that_cannot_lie_side_by_side_are_refused(user, names, said):
    for number, name in enumerate(names):
        user.put(name, str(number))
    assert said in user.http.post("/api/runs", json=SCRIPT).json()["detail"]


def test_the_socket_gives_stored_then_live_events_stays_open_for_a_person_and_closes_with_1000(user):
    run = user.wait(user.start("chat", name="a", first="ask"))
    with socket_to(user, run.id, "after=1") as socket:
        stored = [json.loads(socket.recv(30)) for _ in range(run.last_seq - 1)]
        assert stored[-1]["type"] == "run.needs_human"
        socket.send("anything")
        user.decide(run.id, True)
        live, code = drain(socket)
    assert (stored + live, code) == (user.events(run.id)[1:], 1000)
    assert live[-1]["type"] == "run.finished"
    with socket_to(user, run.id, f"after={live[-1]['seq']}") as socket:
        assert drain(socket) == ([], 1000)


def test_a_ticket_opens_one_runs_socket_once(service, user):
    run, other = (user.finish(user.script("pass")) for _ in range(2))

    def ticket():
        return user.http.post(f"/api/runs/{run.id}/ticket").json()["ticket"]

    def refused(run_id, token):
        with pytest.raises(InvalidStatus) as error:
            socket_to(user, run_id, f"ticket={token}", headers={})
        return error.value.response.status_code

    once = ticket()
    assert refused(other.id, once) == 401
    with socket_to(user, run.id, f"ticket={once}", headers={}) as socket:
        assert drain(socket) == (user.events(run.id), 1000)
    expired = ticket()
    service.sql(
        "UPDATE credentials SET expires_at = expires_at - interval '61 s' WHERE user_id = %s", user.id
    )
    assert [refused(run.id, token) for token in (once, expired, user.key)] == [401] * 3


def test_an_event_that_was_never_published_still_arrives(service, user):
    run = user.wait(user.start("chat", name="a", first="ask"))
    with socket_to(user, run.id, f"after={run.last_seq - 1}") as socket:
        socket.recv(30)
        add_events(service, run, 1, "{}")
        assert json.loads(socket.recv(30))["seq"] == run.last_seq + 1


def add_events(service, run, count, data):
    service.sql(
        "WITH moved AS (UPDATE runs SET last_seq = last_seq + %s WHERE id = %s RETURNING *) "
        "INSERT INTO events (workspace_id, run_id, seq, type, data) "
        "SELECT workspace_id, id, generate_series(last_seq - %s + 1, last_seq), 'test', %s FROM moved",
        *(count, run.id, count, data),
    )


def test_a_reader_that_stalls_gets_every_event_once_it_reads_again(service, user):
    run = user.wait(user.start("chat", name="a", first="ask"))
    with socket_to(user, run.id, max_queue=1) as socket:
        add_events(service, run, 1500, json.dumps({"text": "x" * 10_000}))
        user.decide(run.id, True)
        until(lambda: user.run(run.id).status == "succeeded")
        events, code = drain(socket)
    assert ([event["seq"] for event in events], code) == (list(range(1, user.run(run.id).last_seq + 1)), 1000)
    first = user.http.get(f"/api/runs/{run.id}/events", params={"limit": 2}).json()
    assert (first["events"], first["more"]) == (events[:2], True)


def test_runs_are_listed_newest_first_and_only_an_ended_one_can_be_deleted(user):
    ended, waiting = user.finish(user.script("1 / 0")), user.wait(user.start("chat", name="a", first="ask"))
    assert [run.id for run in user.runs()] == [waiting.id, ended.id]
    assert [run.title for run in user.runs(status="failed", kind="script")] == ["1 / 0"]
    assert [user.http.delete(f"/api/runs/{run.id}").status_code for run in (waiting, ended, ended)] == [
        409,
        204,
        404,
    ]
