import time
import uuid

import httpx2
import jwt
import pytest

from datamill import ApiError, Client
from store import accounts

PASSWORD = "correct horse battery"


@pytest.fixture
def anyone(service):
    with httpx2.Client(base_url=service.url, trust_env=False, verify=False, timeout=60) as http:
        yield http


@pytest.fixture
def login():
    return {"email": f"{uuid.uuid4().hex}@example.com", "password": PASSWORD}


def status_with(anyone, token):
    return anyone.get("/api/runs", headers={"Authorization": f"Bearer {token}"}).status_code


def test_sign_up_sign_in_refresh_and_sign_out(service, anyone, login):
    assert anyone.post("/api/auth/signup", json=login).status_code == 201
    assert anyone.post("/api/auth/signup", json=login).status_code == 409
    first = anyone.post("/api/auth/login", json=login | {"email": f" {login['email'].upper()} "}).json()
    assert status_with(anyone, first["access_token"]) == 200
    assert status_with(anyone, first["refresh_token"]) == 401

    def present(path, tokens):
        return anyone.post(f"/api/auth/{path}", json={"refresh_token": tokens["refresh_token"]})

    second = present("refresh", first).json()
    assert status_with(anyone, second["access_token"]) == 200
    assert present("refresh", first).status_code == 401
    assert present("logout", second).status_code == 204
    assert present("refresh", second).status_code == 401
    ((stored,),) = service.sql("SELECT password_hash FROM users WHERE email = %s", login["email"])
    assert stored.startswith("$argon2id$")


def test_guessing_is_throttled_alike_for_accounts_that_do_and_do_not_exist(anyone, login):
    unknown = anyone.post("/api/auth/login", json=login)
    anyone.post("/api/auth/signup", json=login)
    answers = [anyone.post("/api/auth/login", json=login | {"password": "wrong"}) for _ in range(9)]
    assert {(answer.status_code, answer.text) for answer in answers} == {(401, unknown.text)}
    throttled = anyone.post("/api/auth/login", json=login)
    assert throttled.status_code == 429
    assert 0 < int(throttled.headers["Retry-After"]) <= 900


def test_a_short_password_is_refused_without_being_repeated(anyone, login):
    answer = anyone.post("/api/auth/signup", json=login | {"password": "s3cr3t"})
    assert (answer.status_code, "s3cr3t" in answer.text) == (422, False)


def test_only_a_fresh_token_that_we_signed_is_taken(service, user, anyone):
    secret = service.stack.environment["DATAMILL_SECRET_KEY"]
    claims = {"sub": str(user.id), "aud": "datamill", "exp": time.time() + 60}
    assert status_with(anyone, jwt.encode(claims, secret)) == 200
    forged = [
        jwt.encode(claims | {"exp": time.time() - 1}, secret),
        jwt.encode(claims | {"aud": "another"}, secret),
        jwt.encode({name: claims[name] for name in ("sub", "aud")}, secret),
        jwt.encode(claims, "x" * 64),
        jwt.encode(claims, None, "none"),
        "dmk_wrong",
        "a=b",
    ]
    assert [status_with(anyone, token) for token in forged] == [401] * len(forged)


def test_a_key_is_stored_as_a_hash_and_can_be_revoked(service, user, anyone):
    made = user.create_key("laptop")
    assert status_with(anyone, made.key) == 200
    assert made.key not in user.http.get("/api/keys").text + str(service.sql("SELECT * FROM credentials"))
    user.revoke_key(made.id)
    assert status_with(anyone, made.key) == 401
    assert user.key not in service.log("web")


def test_disabling_an_account_also_ends_its_open_sockets(service, user):
    events = user.watch(user.start("chat", name="a", first="ask"))
    next(events)
    with service.database.acting_as(user.id) as connection:
        accounts.set_disabled(connection, user.id, True)
    with pytest.raises(ApiError, match="disabled"):
        list(events)


def test_workspaces_keep_files_and_runs_apart_and_take_them_along_when_deleted(service, user, sales):
    other = Client(service.url, user.key, user.create_workspace("Other").id)
    file_id = user.put("only.txt", "here", workspace_id=str(other.workspace_id))
    run = other.wait(other.script("import glob\nprint(glob.glob('*'))\nopen('out', 'w').write('x')").id)
    assert run.result["stdout"] == "['only.txt']\n"
    assert ([file.name for file in user.files()], list(user.runs())) == (["sales.csv"], [])
    assert (
        user.http.post(
            "/api/runs", json={"kind": "script", "code": "1", "file_ids": [sales, file_id]}
        ).status_code
        == 404
    )

    other.describe(file_id)
    user.delete_workspace(other.workspace_id)
    assert service.sql("SELECT 1 FROM blobs WHERE workspace_id = %s", other.workspace_id) == []
    assert not (service.home / "blobs" / str(other.workspace_id)).exists()
    assert user.http.delete(f"/api/workspaces/{user.workspace}").status_code == 409
