"""What a web process has one of, and whose request it is serving."""

from contextlib import AbstractContextManager
from typing import TypeVar
from uuid import UUID

from flask import current_app, g

from app.feed import Feed
from app.issuer import Issuer
from config.errors import SetupError
from config.settings import Settings
from store.blobs import open_blobs
from store.database import Connection, WebDatabase
from workers.broker import Broker
from workers.desk import Desk

SomeDesk = TypeVar("SomeDesk", bound=Desk)


class Web:
    def __init__(self, settings: Settings) -> None:
        if not settings.secret_key:
            raise SetupError(
                "DATAMILL_SECRET_KEY is not set. It signs access tokens, so it has no default. "
                "Make one with `openssl rand -hex 32`, and give every web process the same."
            )
        self.settings = settings
        self.secret_key = settings.secret_key.get_secret_value()
        self.database = WebDatabase(settings.required("database_url"))
        self.broker = Broker(settings.required("redis_url"))
        self.blobs = open_blobs(settings)
        self.issuer = Issuer(settings) if settings.auth_issuer else None
        self.feed = Feed(self.database, self.broker.redis)


def web() -> Web:
    found: Web = current_app.extensions["datamill"]
    return found


def user_id() -> UUID:
    found: UUID = g.user_id
    return found


def transaction() -> AbstractContextManager[Connection]:
    return web().database.acting_as(user_id())


def desk(kind: type[SomeDesk]) -> SomeDesk:
    return kind(web().settings, web().database, web().broker, user_id())
