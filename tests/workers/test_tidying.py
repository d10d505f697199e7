"""What deleting and retention leave behind."""

import json
import logging
from contextlib import closing
from datetime import timedelta

import pytest

from config import logs
from store import retention
from store.blobs import Blobs
from store.database import WorkerDatabase
from tests.kit.analyst import Analyst


@pytest.fixture
def database(service):
    with closing(WorkerDatabase(service.stack.environment["DATABASE_URL"])) as database:
        yield database


def test_deleting_a_file_and_its_run_leaves_no_byte_reading_vector_or_memory(
    service, database, user, model, sales
):
    def collect():
        for _ in range(2):  # A reading's bundle is in use until the file's own bytes have gone.
            service.sql("UPDATE blobs SET touched_at = '2000-01-01' WHERE workspace_id = %s", user.workspace)
            with database.transaction() as transaction:
                blobs.collect(transaction)
        return [path for path in blobs.cache(user.workspace).parent.rglob("*") if path.is_file()]

    model.respond, blobs = Analyst(), Blobs(service.home)
    run = user.finish(user.ask("Total?"))
    blobs.cache(user.workspace).mkdir()
    (blobs.cache(user.workspace) / "vector").touch()
    user.delete_file(sales)
    assert len(collect()) == 4  # The run still has the file, its reading and its prompt.
    user.delete_run(run.id)
    assert collect() == []
    for table in ("blobs", "readings", "memories", "steps"):
        assert service.sql(f"SELECT 1 FROM {table} WHERE workspace_id = %s", user.workspace) == []


def test_retention_deletes_only_what_is_old_and_has_ended(service, database, user, sales):
    old, recent = (user.finish(user.script("pass")) for _ in range(2))
    waiting, kept = user.start("chat", {"max_steps": 1}, name="a", turns=3), user.put("new.txt", "x")
    user.finish(waiting)
    service.sql("UPDATE runs SET created_at = '2000-01-01' WHERE workspace_id = %s", user.workspace)
    service.sql("UPDATE runs SET finished_at = '2000-01-01' WHERE id = %s", old.id)
    service.sql("UPDATE files SET created_at = '2000-01-01' WHERE id = %s", sales)
    database.call(retention.expire, timedelta(30))
    assert ({run.id for run in user.runs()}, [str(file.id) for file in user.files()]) == (
        {recent.id, waiting},
        [kept],
    )


def test_a_log_line_names_its_run_and_quotes_no_exception():
    try:
        int("salary: 90,000")
    except ValueError as error:
        record = logging.makeLogRecord(
            {"msg": "Failed", "levelname": "ERROR", "exc_info": (None, error, None)}
        )
    token = logs.run_id.set("the-run")
    line = logs.JsonLines(messages=False).format(record)
    logs.run_id.reset(token)
    assert (json.loads(line)["run_id"], json.loads(line)["error"], "salary" in line) == (
        "the-run",
        "ValueError",
        False,
    )
