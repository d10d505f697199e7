"""API keys, refresh tokens, tickets and sign-in links. Each is random, so only its SHA-256 is stored."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal
from uuid import UUID

from sqlalchemy import Connection, delete, func, insert, or_, select

from datamill.models.accounts import ApiKey, NewApiKey
from datamill.models.base import Page
from store.errors import NotFound
from store.paging import Window, page
from store.tables import credentials

Kind = Literal["key", "refresh", "ticket", "link"]
PREFIXES: dict[Kind, str] = {"key": "dmk_", "refresh": "dmr_", "ticket": "dmt_", "link": "dml_"}


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue(
    connection: Connection, user_id: UUID, kind: Kind, name: str = "", lifetime: timedelta | None = None
) -> NewApiKey:
    token = PREFIXES[kind] + secrets.token_urlsafe(32)
    row = insert(credentials).values(
        user_id=user_id,
        kind=kind,
        name=name,
        digest=digest(token),
        expires_at=lifetime and func.now() + lifetime,
    )
    return NewApiKey(key=token, **connection.execute(row.returning(credentials)).mappings().one())


def holder(connection: Connection, kind: Kind, token: str) -> UUID | None:
    fresh = or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > func.now())
    user_id: UUID | None = connection.scalar(
        select(credentials.c.user_id).filter_by(digest=digest(token), kind=kind).where(fresh)
    )
    return user_id


def use_up(connection: Connection, token: str, name: str) -> bool:
    """True for one caller only, however many present the token at once."""
    return bool(connection.execute(delete(credentials).filter_by(digest=digest(token), name=name)).rowcount)


def list_keys(connection: Connection, user_id: UUID, window: Window) -> Page[ApiKey]:
    keys = select(credentials).filter_by(user_id=user_id, kind="key")
    rows, cursor = page(connection, keys, credentials.c.id, window)
    return Page[ApiKey](items=[ApiKey.model_validate(row) for row in rows], next=cursor)


def revoke_key(connection: Connection, user_id: UUID, key_id: UUID) -> None:
    if not connection.execute(delete(credentials).filter_by(id=key_id, user_id=user_id, kind="key")).rowcount:
        raise NotFound("API key")


def drop_expired(connection: Connection) -> None:
    connection.execute(delete(credentials).where(credentials.c.expires_at < func.now()))
