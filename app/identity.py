"""Who is asking: access tokens, API keys, refresh tokens and tickets."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

import jwt
from flask import g, request
from werkzeug.exceptions import Unauthorized

from app.context import web
from app.issuer import Visitor
from datamill.models.accounts import Tokens
from store import accounts, credentials
from store.database import Connection, act_as
from store.errors import Conflict

ACCESS_LIFETIME = timedelta(minutes=15)
REFRESH_LIFETIME = timedelta(days=30)
TICKET_LIFETIME = timedelta(minutes=1)
AUDIENCE = "datamill"
NOT_VALID = "The token is not valid, or the key was revoked."
DISABLED = "This account is disabled. Ask the operator to enable it."


def issue_tokens(connection: Connection, user_id: UUID) -> Tokens:
    claims = {"sub": str(user_id), "aud": AUDIENCE, "exp": datetime.now(UTC) + ACCESS_LIFETIME}
    return Tokens(
        access_token=jwt.encode(claims, web().secret_key, "HS256"),
        refresh_token=credentials.issue(connection, user_id, "refresh", lifetime=REFRESH_LIFETIME).key,
        expires_in=ACCESS_LIFETIME.seconds,
    )


def authenticate() -> None:
    bearer = request.authorization
    if not bearer or bearer.type != "bearer" or not bearer.token:
        raise Unauthorized("Send `Authorization: Bearer` with an access token or an API key.")
    if (token := bearer.token).startswith(credentials.PREFIXES["key"]):
        holder, enabled = web().database.key_holder(credentials.digest(token)) or (None, False)
        if not enabled:
            raise Unauthorized(DISABLED if holder else NOT_VALID)
        g.user_id = holder
    elif (issuer := web().issuer) and issuer.issued(token):
        g.user_id = _welcome(issuer.visitor(token))
    else:
        with web().database.presenting("") as connection:
            g.user_id = _admit(connection, _subject(token), NOT_VALID)


def redeem(kind: credentials.Kind, token: str, name: str = "") -> UUID:
    """The holder of a single-use token, which is now used."""
    refusal = f"The {kind} token is wrong, used or expired. Get a new one."
    with web().database.presenting(credentials.digest(token)) as connection:
        user_id = _admit(connection, credentials.holder(connection, kind, token), refusal)
        if not credentials.use_up(connection, token, name):
            raise Unauthorized(refusal)
        return user_id


def authenticate_for(run_id: UUID, ticket: str | None) -> None:
    """A browser can set no header on a WebSocket or an EventSource, so it brings a ticket."""
    if ticket:
        g.user_id = redeem("ticket", ticket, str(run_id))
    else:
        authenticate()


def _welcome(visitor: Visitor) -> UUID:
    """The first token of a subject makes its account."""
    with web().database.acting_as(visitor.id) as connection:
        if not accounts.is_enabled(connection, visitor.id):
            with suppress(Conflict):
                accounts.add_user(connection, visitor.id, visitor.name, None)
        return _admit(connection, visitor.id, "")


def _subject(token: str) -> UUID | None:
    try:
        claims = jwt.decode(
            token, web().secret_key, ["HS256"], {"require": ["exp", "sub"]}, audience=AUDIENCE
        )
        return UUID(claims["sub"])
    except jwt.ExpiredSignatureError:
        raise Unauthorized(
            "The access token has expired. Get a new one with POST /api/auth/refresh."
        ) from None
    except (jwt.InvalidTokenError, ValueError):
        return None


def _admit(connection: Connection, user_id: UUID | None, refusal: str) -> UUID:
    if not user_id:
        raise Unauthorized(refusal)
    act_as(connection, user_id)
    if not accounts.is_enabled(connection, user_id):
        raise Unauthorized(DISABLED)
    return user_id
