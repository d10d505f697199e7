"""Signing up and in, and API keys."""

from uuid import UUID

from flask import request
from werkzeug.exceptions import Forbidden, Unauthorized

from agents.machine import Limits
from app import identity
from app.context import transaction, user_id, web
from app.passwords import hash_password, password_matches
from app.routing import Paging, route
from app.throttle import BY_ACCOUNT, BY_ADDRESS
from datamill.models.accounts import Account, ApiKey, Link, Login, Named, NewApiKey, Refresh, Signup, Tokens
from datamill.models.base import Page
from datamill.models.runs import Budget
from store import accounts, credentials
from store.ids import new_id


@route("POST", "/api/auth/signup", 201, public=True)
def sign_up(body: Signup) -> Tokens:
    if web().settings.signup != "open":
        raise Forbidden(
            "Sign-up is closed. The operator can run `datamill users add`, or set DATAMILL_SIGNUP=open."
        )
    BY_ADDRESS.count(web().broker.redis, request.remote_addr or "")
    new_user, password_hash = new_id(), hash_password(body.password)
    with web().database.acting_as(new_user) as connection:
        accounts.add_user(connection, new_user, body.email, password_hash)
        return identity.issue_tokens(connection, new_user)


@route("POST", "/api/auth/login", public=True)
def sign_in(body: Login) -> Tokens:
    throttles = {BY_ADDRESS: request.remote_addr or "", BY_ACCOUNT: body.email}
    for throttle, subject in throttles.items():
        throttle.count(web().broker.redis, subject)
    with web().database.presenting(body.email) as connection:
        user = accounts.find_user(connection, body.email)
    if not password_matches(user.password_hash if user else None, body.password) or not user or user.disabled:
        raise Unauthorized("The e-mail address or the password is wrong, or the account is disabled.")
    for throttle, subject in throttles.items():
        throttle.forgive(web().broker.redis, subject)
    return _tokens_for(user.id)


@route("POST", "/api/auth/refresh", public=True)
def refresh(body: Refresh) -> Tokens:
    return _tokens_for(identity.redeem("refresh", body.refresh_token))


@route("POST", "/api/auth/link", public=True)
def follow_link(body: Link) -> Tokens:
    return _tokens_for(identity.redeem("link", body.token))


def _tokens_for(holder: UUID) -> Tokens:
    with web().database.acting_as(holder) as connection:
        return identity.issue_tokens(connection, holder)


@route("GET", "/api/account")
def get_account() -> Account:
    with transaction() as connection:
        email, settings = accounts.get_user(connection, user_id()).email, web().settings
    problem, budget = settings.model_problem(), Budget(**Limits.of(settings)._asdict())
    return Account(
        email=email, models=[] if problem else settings.allowed_models(), model_problem=problem, budget=budget
    )


@route("POST", "/api/auth/logout", 204, public=True)
def sign_out(body: Refresh) -> None:
    identity.redeem("refresh", body.refresh_token)


@route("POST", "/api/keys", 201)
def create_key(body: Named) -> NewApiKey:
    with transaction() as connection:
        return credentials.issue(connection, user_id(), "key", body.name)


@route("GET", "/api/keys")
def list_keys(query: Paging[UUID]) -> Page[ApiKey]:
    with transaction() as connection:
        return credentials.list_keys(connection, user_id(), query.window)


@route("DELETE", "/api/keys/<uuid:key_id>", 204)
def revoke_key(key_id: UUID) -> None:
    with transaction() as connection:
        credentials.revoke_key(connection, user_id(), key_id)
