"""Connections to Postgres: the web process's, under row-level security, and the workers'."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from importlib.resources import files
from select import POLLIN, poll
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from uuid import UUID

import psycopg
import tenacity
from psycopg.rows import dict_row
from sqlalchemy import Connection, Engine, create_engine, event, func, select, text
from sqlalchemy.exc import DBAPIError, DisconnectionError, IntegrityError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from config.errors import SetupError

__all__ = [
    "Connection",
    "IntegrityError",
    "OperationalError",
    "PoolTimeout",
    "WebDatabase",
    "WorkerDatabase",
    "query",
]

log = logging.getLogger(__name__)
Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

SCHEMA = "datamill"
REVISION = "0003"
SESSION = {
    # Its own schema, so that Datamill can share a database without touching another program's tables.
    "search_path": SCHEMA,
    "timezone": "UTC",
    # Below the lease: a process that freezes inside a transaction must not hold up other runs.
    "lock_timeout": "5s",
    "idle_in_transaction_session_timeout": "8s",
    # A plan prepared while the tables were small must still suit them after a burst of runs.
    "enable_seqscan": "off",
    "jit": "off",
    # Left to choose, Postgres plans the scheduler's statements anew each time, which costs more than they do.
    "plan_cache_mode": "force_generic_plan",
}


def open_engine(url: str, session: dict[str, str], **options: Any) -> Engine:
    def connect() -> psycopg.Connection[Any]:
        connection = psycopg.connect(url, connect_timeout=5, tcp_user_timeout=15_000)
        connection.execute(
            "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS s(name, value)",
            [list(session), list(session.values())],
        )
        # Where Postgres has it, this takes a fraction of the default's time for each step's state.
        connection.execute(
            "SELECT set_config(name, 'lz4', false) FROM pg_settings "
            "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
        )
        connection.commit()
        return connection

    return create_engine("postgresql+psycopg://", creator=connect, hide_parameters=True, **options)


@cache
def _statement(name: str) -> str:
    return files("store").joinpath("sql", f"{name}.sql").read_text()


def query(connection: Connection, name: str, **parameters: Any) -> list[dict[str, Any]]:
    """Run `store/sql/<name>.sql`."""
    return _execute(connection, _statement(name), parameters)


def _execute(
    connection: Connection, sql: str, parameters: dict[str, Any] | None = None
) -> list[dict[str, Any]]:
    """Straight on the driver, which is quicker. Errors are SQLAlchemy's, like any other statement's."""
    driver = cast(psycopg.Connection[Any], connection.connection.driver_connection)
    try:
        cursor = driver.cursor(row_factory=dict_row).execute(sql, parameters)
        return cursor.fetchall() if cursor.rownumber is not None else []
    except psycopg.Error as error:
        if driver.broken:
            connection.invalidate(error)
        raise DBAPIError.instance(None, None, error, psycopg.Error) from error


@contextmanager
def first_connection(engine: Engine) -> Iterator[Connection]:
    """A connection at start-up, refused if the role would see past row-level security."""
    try:
        connection = engine.connect()
    except OperationalError as error:
        raise SetupError(f"Postgres cannot be reached. Check DATABASE_URL. {error.orig}") from None
    with connection:
        role = text(
            "SELECT rolname FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolbypassrls)"
        )
        if name := connection.scalar(role):
            raise SetupError(
                f"The Postgres role {name!r} bypasses row-level security, so users would not be isolated. "
                "Make an ordinary role (CREATE ROLE datamill LOGIN PASSWORD '...'; "
                "CREATE DATABASE datamill OWNER datamill) and put it in DATABASE_URL."
            )
        yield connection


def is_migrated(connection: Connection) -> bool:
    """A later revision counts too: old processes keep running while an upgrade rolls out."""
    if not connection.scalar(select(func.to_regclass("alembic_version"))):
        return False
    return (connection.scalar(text("SELECT version_num FROM alembic_version")) or "") >= REVISION


class Database:
    engine: Engine

    def check(self) -> None:
        with first_connection(self.engine) as connection:
            if not is_migrated(connection):
                raise SetupError("The database's tables are missing or out of date. Run `datamill migrate`.")

    def close(self) -> None:
        self.engine.dispose()


class WebDatabase(Database):
    """Sees no row until a transaction says whose it is."""

    def __init__(self, url: str) -> None:
        session = SESSION | {"datamill.worker": "off"}
        self.engine = open_engine(url, session, pool_size=8, max_overflow=0, isolation_level="AUTOCOMMIT")
        event.listen(self.engine, "checkout", _refuse_if_closed)

    def key_holder(self, digest: str) -> tuple[UUID, bool] | None:
        """The user of an API key, and whether they are enabled. One round trip, since every request asks."""
        with self.engine.connect() as connection:
            rows = _execute(connection, "SELECT * FROM key_holder(%(digest)s)", {"digest": digest})
        return (rows[0]["holder"], rows[0]["enabled"]) if rows else None

    def acting_as(self, user_id: UUID) -> AbstractContextManager[Connection]:
        # A UUID's digits need no quoting, which lets the two statements share a round trip.
        return self._transaction(f"BEGIN; SET LOCAL datamill.user_id = '{user_id.hex}'")

    def overseeing(self) -> AbstractContextManager[Connection]:
        """For the operator's metrics alone: sees every row, and can change none."""
        return self._transaction("BEGIN READ ONLY; SET LOCAL datamill.worker = 'on'")

    @contextmanager
    def presenting(self, credential: str) -> Iterator[Connection]:
        """Before anyone is signed in: sees only the row with this e-mail address or token digest."""
        with self._transaction("BEGIN") as connection:
            connection.execute(select(func.set_config("datamill.credential", credential, True)))
            yield connection

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[Connection]:
        """psycopg commits or rolls back an open transaction, whoever began it."""
        with self.engine.begin() as connection:
            _execute(connection, opening)
            yield connection


def act_as(connection: Connection, user_id: UUID) -> None:
    connection.exec_driver_sql("SELECT set_config('datamill.user_id', %s, true)", (str(user_id),))


def _refuse_if_closed(connection: psycopg.Connection[Any], *_: object) -> None:
    """An idle connection has nothing to read unless Postgres has hung up, and to look costs no round trip."""
    watching = poll()
    watching.register(connection.fileno(), POLLIN)
    if watching.poll(0):
        raise DisconnectionError


def _passing(error: BaseException) -> bool:
    # SQLSTATE class 54 is a value too large for Postgres, which no wait will mend.
    state = getattr(getattr(error, "orig", None), "sqlstate", None) or ""
    return isinstance(error, OperationalError) and not state.startswith("54")


def _tell_of_wait(state: tenacity.RetryCallState) -> None:
    if state.attempt_number % 30 == 5:
        log.warning("Waiting for Postgres: %s", state.outcome and state.outcome.exception())


_PATIENTLY = tenacity.Retrying(
    retry=tenacity.retry_if_exception(_passing),
    wait=tenacity.wait_random_exponential(multiplier=0.05, max=1),
    before_sleep=_tell_of_wait,
)


class WorkerDatabase(Database):
    """Sees every workspace. Each statement commits alone, so a frozen worker holds no lock."""

    def __init__(self, url: str) -> None:
        session = SESSION | {"datamill.worker": "on"}
        self.engine = open_engine(
            url, session, pool_size=6, max_overflow=0, pool_timeout=None, isolation_level="AUTOCOMMIT"
        )

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with (
            self.engine.connect().execution_options(isolation_level="READ COMMITTED") as connection,
            connection.begin(),
        ):
            yield connection

    def call(
        self,
        function: Callable[Concatenate[Connection, Arguments], Value],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Value:
        """Call a function that is safe to repeat, waiting out a restart so that paid work is kept."""

        def attempt() -> Value:
            with self.engine.connect() as connection:
                return function(connection, *arguments, **keywords)

        try:
            return attempt()  # To set up the retries costs more than most calls do.
        except OperationalError as error:
            if not _passing(error):
                raise
        return _PATIENTLY.copy()(attempt)
