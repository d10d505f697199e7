"""The web process's transactions, which it begins by hand on connections that would commit each statement."""

from contextlib import suppress

import pytest
from sqlalchemy import func, select
from sqlalchemy.exc import InternalError

from store import accounts, tables
from store.errors import Invalid
from store.paging import Window

WORKSPACES = select(func.count()).select_from(tables.workspaces)


def test_a_transaction_is_kept_whole_or_not_at_all(web_database, workspace):
    user_id = workspace[0]
    for number in range(12):  # Past the point where psycopg prepares what it has seen before.
        with suppress(Invalid), web_database.acting_as(user_id) as connection:
            accounts.add_workspace(connection, user_id, str(number))
            if number in (8, 9, 11):
                raise Invalid
    with web_database.acting_as(user_id) as connection:
        names = [each.name for each in accounts.list_workspaces(connection, user_id, Window()).items]
    assert sorted(names) == sorted(["Default", *"01234567", "10"])


@pytest.mark.parametrize("fails", [False, True])
def test_what_a_transaction_could_see_ends_with_it(web_database, workspace, fails):
    for transaction in (web_database.acting_as(workspace[0]), web_database.overseeing()):
        with suppress(Invalid), transaction as connection:
            assert connection.scalar(WORKSPACES) > 0
            backend = connection.scalar(select(func.pg_backend_pid()))
            if fails:
                raise Invalid
        with web_database.presenting("") as connection:
            assert connection.scalar(select(func.pg_backend_pid())) == backend
            assert connection.scalar(WORKSPACES) == 0


def test_an_overseer_changes_nothing(web_database, workspace):
    with pytest.raises(InternalError, match="read-only"), web_database.overseeing() as connection:
        accounts.set_disabled(connection, workspace[0], True)
