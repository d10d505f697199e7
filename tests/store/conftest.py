from contextlib import closing

import pytest

from cli.embedded.servers import Postgres
from store import accounts
from store.database import WebDatabase, WorkerDatabase
from store.ids import new_id
from store.migrate import migrate


@pytest.fixture(scope="package")
def postgres(tmp_path_factory):
    """With no worker, so that nothing moves but what a test moves."""
    with Postgres(tmp_path_factory.mktemp("home")) as postgres:
        migrate(postgres.url)
        yield postgres


@pytest.fixture(scope="package")
def database(postgres):
    with closing(WorkerDatabase(postgres.url)) as database:
        yield database


@pytest.fixture
def web_database(postgres):
    with closing(WebDatabase(postgres.url)) as database:
        yield database


@pytest.fixture
def workspace(database):
    user_id = new_id()
    database.call(accounts.add_user, user_id, f"{user_id}@example.com", None)
    return user_id, database.call(accounts.get_workspace, user_id, None).id
