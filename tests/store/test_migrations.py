import subprocess

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from cli.embedded.servers import Postgres
from config.errors import SetupError
from store.database import REVISION, WorkerDatabase
from store.tables import metadata
from tests.kit.stack import COMMAND, clean_environment


def test_the_migrations_give_the_declared_schema(database):
    with database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


def test_several_processes_can_migrate_at_once(tmp_path):
    with Postgres(tmp_path) as postgres:
        database = WorkerDatabase(postgres.url)
        with pytest.raises(SetupError, match="datamill migrate"):
            database.check()
        environment = clean_environment(DATABASE_URL=postgres.url)
        started = [subprocess.Popen([COMMAND, "migrate"], env=environment, cwd=tmp_path) for _ in range(3)]
        assert [process.wait() for process in started] == [0, 0, 0]
        database.check()
        database.close()
