"""Tokens from another issuer."""

import json
import time
import uuid

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from werkzeug.exceptions import ServiceUnavailable, Unauthorized

from app.issuer import Issuer
from config.errors import SetupError
from config.settings import Settings
from datamill import ApiError, Client
from tests.kit.listener import listener
from tests.kit.stack import ISSUER, command


def token(key=ISSUER["auth_secret"], algorithm="HS256", **changed):
    claims = {"iss": ISSUER["auth_issuer"], "aud": "authenticated", "sub": "ada", "exp": time.time() + 600}
    given = {name: value for name, value in (claims | changed).items() if value is not None}
    return jwt.encode(given, key, algorithm, {"kid": "one"})


def test_a_subject_gets_one_account_of_its_own_whatever_address_it_claims(service, user, sales, tmp_path):
    subject = uuid.uuid4().hex
    visitor, again = (Client(service.url, token(sub=subject, email=email)) for email in (user.email, None))
    assert list(visitor.files()) == []
    run = visitor.wait(visitor.script("result = 1").id)
    assert [each.id for each in again.runs()] == [run.id]

    ((name,),) = service.sql("SELECT email FROM users WHERE email LIKE %s", f"{user.email} (%")
    command("users", "disable", name, cwd=tmp_path, DATABASE_URL=service.stack.environment["DATABASE_URL"])
    with pytest.raises(ApiError, match="disabled"):
        list(again.runs())


@pytest.mark.parametrize(
    "wrong",
    [
        {"iss": "https://other.test"},
        {"aud": "anon"},
        {"aud": None},
        {"exp": 1},
        {"exp": None},
        {"sub": None},
        {"is_anonymous": True},
        {"key": "x" * 64},
        {"algorithm": "HS512"},
        {"algorithm": "none", "key": None},
    ],
)
def test_a_token_with_any_fault_is_refused(user, wrong):
    assert (
        user.http.get("/api/runs", headers={"Authorization": f"Bearer {token(**wrong)}"}).status_code == 401
    )


def test_published_keys_verify_only_what_they_signed():
    key, other = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    published = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "one"}
    with listener(lambda _: (200, {}, json.dumps({"keys": [published]}).encode())) as server:
        settings = Settings.model_construct(**ISSUER | {"auth_secret": None, "auth_jwks_url": server.url})
        issuer = Issuer(settings)
        assert issuer.visitor(token(key, "ES256")).name.startswith("ada (")
        for forged in (token(other, "ES256"), token(published["x"])):
            with pytest.raises(Unauthorized):
                issuer.visitor(forged)
        assert len(server.requests) == 1
    with listener(lambda _: (500, {}, b"")) as broken, pytest.raises(ServiceUnavailable):
        Issuer(settings.model_copy(update={"auth_jwks_url": broken.url})).visitor(token(key, "ES256"))


def test_an_issuer_needs_an_audience_and_a_key():
    with pytest.raises(SetupError, match="DATAMILL_AUTH_AUDIENCE"):
        Issuer(Settings.model_construct(auth_issuer="https://issuer.test"))
