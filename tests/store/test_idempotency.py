"""Repeated submissions, with a queue that holds one run and that no worker empties."""

from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from unittest.mock import Mock

import pytest
from sqlalchemy import text

from config.settings import Settings
from datamill.models.runs import ScriptRequest
from store import runs
from store.errors import Conflict, Overloaded
from store.paging import Window
from tests.kit.stack import new_run
from tests.kit.waiting import until
from workers.submission import Submissions

REQUEST = ScriptRequest(code="pass")
WAITING = text("SELECT count(*) FROM pg_locks WHERE NOT granted")


@pytest.fixture
def submit(web_database, workspace):
    settings = Settings.model_construct(max_queued_runs=1)
    return Submissions(settings, web_database, Mock(), workspace[0]).submit


def test_a_full_queue_refuses_a_new_request_but_not_a_repeat(database, workspace, submit):
    first = submit(REQUEST, "once")
    assert submit(REQUEST, "once") == first
    with pytest.raises(Conflict):
        submit(ScriptRequest(code="print()"), "once")
    for key in ("another", None):
        with pytest.raises(Overloaded):
            submit(REQUEST, key)
    assert [run.id for run in database.call(runs.list_runs, workspace[1], Window()).items] == [first.id]


@pytest.mark.parametrize("full", [False, True])
def test_a_repeat_waits_for_a_first_request_that_has_yet_to_commit(database, workspace, submit, full):
    idempotency = runs.Idempotency("once", sha256(REQUEST.model_dump_json().encode()).hexdigest())
    with ThreadPoolExecutor(1) as pool, database.transaction() as connection:
        first = runs.add_root(connection, *workspace, new_run("script", REQUEST.input()), idempotency)
        if full:
            submit(REQUEST)
        repeat = pool.submit(submit, REQUEST, "once")
        until(lambda: repeat.done() or connection.scalar(WAITING))
    assert repeat.result().id == first.id
