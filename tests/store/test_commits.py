"""Claims, commits and joins, straight against Postgres."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from agents.machine import Child, Spawn
from datamill.models.events import CodeWritten
from datamill.models.runs import Spending
from store import commits, journal, leases, runs, schedule
from tests.kit.stack import LIMITS, new_run
from workers import changes

SCRIPT = {"code": "pass"}


@pytest.fixture
def claim_all(database, workspace):
    def claim_all():
        sent = database.call(schedule.release, [workspace[0]])
        return [
            database.call(leases.claim, run.id, run.dispatch, "compute", 60, {"script": 1}) for run in sent
        ]

    return claim_all


@pytest.fixture
def run(database, workspace, claim_all):
    database.call(runs.add_root, *workspace, new_run("script", SCRIPT))
    return claim_all()[0]


def spawn(run, count):
    return changes.spawn(
        run, Spawn(children=[Child(kind="script", input=SCRIPT)] * count, then="execute"), LIMITS
    )


def test_a_message_claims_once_and_a_change_commits_once(database, run):
    assert database.call(leases.claim, run.id, run.dispatch, "compute", 60, {"script": 1}) is None
    change = changes.end(run, "succeeded", "completed")
    change.spending = Spending(cost_usd=0.25)
    (committed,) = database.call(commits.commit, [change]).values()
    assert database.call(commits.commit, [change]) == {}
    assert database.call(journal.list_events, run.id, 1, 10) == committed.events
    assert database.call(runs.get_run, run.id).usage.cost_usd == 0.25


def test_values_that_postgres_refuses_are_stored_in_their_nearest_form(database, run):
    change = changes.end(run, "succeeded", "completed", {"a\0": [float("nan"), "\ud800", 1e20]})
    change.events.insert(0, CodeWritten(code="\0"))
    database.call(commits.commit, [change])
    assert repr(database.call(runs.get_run, run.id).result) == repr({"a\ufffd": [None, "\ufffd", 1e20]})


@pytest.mark.parametrize("seed", range(3))
def test_children_that_end_in_racing_groups_join_each_parent_once(database, run, claim_all, seed):
    random = Random(seed)
    database.call(commits.commit, [spawn(run, 4)])
    database.call(commits.commit, [spawn(parent, 4) for parent in claim_all()])
    ends = [changes.end(leaf, "succeeded", "completed") for leaf in claim_all()]
    for end in ends:
        end.spending = Spending(cost_usd=0.01, input_tokens=3)
    groups = [random.sample(ends, 5) for _ in range(8)] + [[end] for end in ends]

    with ThreadPoolExecutor(6) as pool:
        assert sum(map(len, pool.map(lambda group: database.call(commits.commit, group), groups))) == 16
    parents = claim_all()
    assert [parent.cost_usd for parent in parents] == [0.04] * 4
    database.call(commits.commit, [changes.end(parent, "succeeded", "completed") for parent in parents])
    assert [(root.id, root.cost_usd) for root in claim_all()] == [(run.id, 0.16)]


def test_racing_reservations_never_add_up_to_more_than_the_roots_budget(database, run, claim_all):
    database.call(commits.commit, [spawn(run, 16)])
    with ThreadPoolExecutor(6) as pool:
        offers = list(pool.map(lambda child: database.call(leases.reserve, child, 0.9, 1.08), claim_all()))
    granted = [offer.granted for offer in offers if offer.granted]
    assert granted == [1.08] * 4
    assert {offer.unspent for offer in offers} == {LIMITS.max_cost_usd}
