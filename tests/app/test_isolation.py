"""One user's things do not exist for another."""

import re
from pathlib import Path

import matplotlib
import psycopg
import pytest
from sqlalchemy import func, insert, select
from sqlalchemy.exc import IntegrityError, ProgrammingError
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from app.factory import create_app
from config.settings import Settings
from store import tables
from tests.app.test_evaluations import saved_evaluation
from tests.kit.analyst import SALES, Analyst
from tests.kit.stack import command
from tests.kit.waiting import until
from tests.workers.test_analysis import zipped

TENANT_TABLES = sorted(set(tables.metadata.tables) - {"workers"})


@pytest.fixture(scope="module")
def owned(shared_service):
    """A user with a row in every table, and the ids that routes take."""
    owner = shared_service.user()
    file_id = owner.put("sales.csv", SALES)
    owner.describe(file_id)
    owner.put("more.zip", zipped(a_txt="x"))
    hook = owner.add_webhook(f"{shared_service.url}/nowhere")
    code = "open('out.txt', 'w').write('x')"
    run = owner.finish(owner.script(code))
    picture = owner.put("page.png", Path(matplotlib.get_data_path(), "images", "home.png").read_bytes())
    batch = owner.finish(owner.batch({"type": "parse"}, [picture]))
    definition = {"pattern": "sequence", "steps": [{"id": "a", "name": "A", "prompt": "Go."}]}
    until(lambda: len(list(owner.files())) == 4)
    shared_service.model.respond = Analyst()
    analysis = owner.finish(owner.ask("What is the total?", [file_id]))
    ids = {
        "page": 1,
        "webhook_id": hook.id,
        **dict.fromkeys(["evaluation_id", "baseline_id"], saved_evaluation(owner, "mine", True)["id"]),
        "memory_id": next(owner.memories()).id,
        "recipe_id": owner.saved.save_recipe("mine", analysis.id).id,
        "run_id": run.id,
        "file_id": file_id,
        "key_id": next(owner.keys()).id,
        "workspace_id": owner.workspace,
        "batch_id": batch.id,
        "number": 1,
        "definition_id": owner.saved.save_workflow("mine", definition).id,
        "profile_id": owner.saved.save_profile("mine", instructions="Be brief.").id,
    }
    return owner, ids | {"name": "out.txt", "sha256": run.result["artifacts"][0]["sha256"], "index": 0}


@pytest.fixture(scope="module")
def rules(shared_service):
    urls = {"database_url": "postgresql://", "redis_url": shared_service.stack.environment["REDIS_URL"]}
    settings = Settings(_env_file=None, home=shared_service.home, secret_key="k" * 32, **urls)
    return [
        rule for rule in create_app(settings).url_map.iter_rules() if not rule.endpoint.startswith("console.")
    ]


def requests_for(rules, ids):
    for rule in rules:
        (method,) = rule.methods - {"HEAD", "OPTIONS"}
        path = re.sub(r"run_id(?=>/(items|export))", "batch_id", rule.rule)
        path = re.sub(r"<(?:[^>]+:)?(\w+)>", lambda match: str(ids[match[1]]), path)
        yield rule, method, path.replace("/export", "/export?format=csv")


def status_of(user, rule, method, path, headers):
    if rule.websocket:
        try:
            address = user.service.url.replace("http", "ws") + path
            with connect(address, additional_headers=headers, proxy=None):
                return 101
        except InvalidStatus as refused:
            return refused.response.status_code
    request = user.http.build_request(method, path, json={"approve": True} if "decision" in path else None)
    del request.headers["Authorization"]
    request.headers.update(headers)
    return user.http.send(request).status_code


def test_another_users_id_gives_404_on_every_route(user, owned, rules):
    owner, ids = owned
    routes = [each for each in requests_for(rules, ids) if each[0].arguments]
    assert len(routes) > 20
    for rule, method, path in routes:
        assert status_of(user, rule, method, path, user.headers) == 404, (method, path)
        if method == "GET":
            assert status_of(owner, rule, method, path, owner.headers) in (200, 101), path


def test_another_users_id_gives_404_in_a_body_or_a_query(user, owned, sales):
    ids = {name: str(value) for name, value in owned[1].items()}
    theirs = {"workspace_id": ids["workspace_id"]}
    script = {"kind": "script", "code": "pass"}
    answers = [
        user.http.get("/api/files", params=theirs),
        user.http.get("/api/runs", params=theirs),
        user.http.post("/api/files", params=theirs, files={"files": ("a", b"a")}),
        user.http.post("/api/files", data=theirs, files={"files": ("a", b"a")}),
        user.http.get("/api/memories", params=theirs),
        user.http.post("/api/memories", json={"text": "Mine."} | theirs),
        user.http.post("/api/recipes", json={"name": "Mine", "run_id": ids["run_id"]}),
        user.http.get("/api/eval/summary", params=theirs),
        user.http.post("/api/runs", json=script | {"files_of": ids["run_id"]}),
        user.http.post("/api/runs", json=script | theirs),
        user.http.post("/api/runs", json=script | {"file_ids": [ids["file_id"]]}),
        user.http.post("/api/runs", json=script | {"file_ids": [sales, ids["file_id"]]}),
        user.http.post("/api/runs", json={"kind": "analysis", "question": "Why?", "follows": ids["run_id"]}),
    ]
    assert [answer.status_code for answer in answers] == [404] * len(answers)


def test_only_sign_in_and_health_need_no_token(user, owned, rules):
    statuses = {
        path: status_of(user, rule, method, path, {}) for rule, method, path in requests_for(rules, owned[1])
    }
    open_paths = {path for path, status in statuses.items() if status != 401}
    assert {path for path in open_paths if not path.startswith("/api/auth/")} == {
        "/healthz",
        "/readyz",
        "/openapi.json",
        "/api/docs",
    }


def test_every_table_forces_row_level_security(service):
    found = service.sql(
        "SELECT relname FROM pg_class WHERE relnamespace = 'datamill'::regnamespace AND relkind = 'r' "
        "AND NOT (relrowsecurity AND relforcerowsecurity)"
    )
    assert found == [("alembic_version",)]


@pytest.mark.parametrize("name", TENANT_TABLES)
def test_a_query_that_forgets_its_filter_sees_and_changes_only_its_users_rows(service, user, owned, name):
    table, owner = tables.metadata.tables[name], owned[0]
    with service.database.acting_as(owner.id) as connection:
        theirs = connection.execute(select(table)).mappings().all()
    assert theirs
    with service.database.presenting("nobody") as connection:
        assert connection.scalar(select(func.count()).select_from(table)) == 0

    own = 1 if name in ("users", "workspaces", "credentials") else 0
    with service.database.acting_as(user.id) as connection:
        assert connection.scalar(select(func.count()).select_from(table)) == own
        with pytest.raises(ProgrammingError, match="row-level security"), connection.begin_nested():
            connection.execute(insert(table), dict(theirs[0]))
        assert connection.execute(table.delete()).rowcount == own


def test_a_row_cannot_refer_to_another_workspaces_blob(service, user, owned):
    stolen = {"workspace_id": user.workspace, "name": "x", "sha256": owned[1]["sha256"], "size": 1}
    with pytest.raises(IntegrityError), service.database.acting_as(user.id) as connection:
        connection.execute(insert(tables.files), stolen)


@pytest.mark.parametrize("role", ["postgres", "bypasser"])
def test_start_up_refuses_a_role_that_bypasses_row_level_security(service, tmp_path, role):
    url = service.stack.servers["postgres"].admin_url
    if role == "bypasser":
        with psycopg.connect(url) as connection:
            connection.execute("CREATE ROLE bypasser LOGIN BYPASSRLS")
    variables = service.stack.environment | {"DATABASE_URL": url.replace("postgres@", f"{role}@")}
    ended = command("web" if role == "postgres" else "migrate", cwd=tmp_path, **variables)
    assert ended.returncode == 1
    assert f"'{role}' bypasses row-level security" in ended.stderr


def test_there_is_no_default_secret(service, tmp_path):
    ended = command("web", cwd=tmp_path, **service.stack.environment | {"DATAMILL_SECRET_KEY": ""})
    assert "DATAMILL_SECRET_KEY is not set" in ended.stderr
