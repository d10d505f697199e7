"""Faults, on a stack of this module's own with short leases."""

import signal
import threading
from random import Random

import pytest

from tests import chaos
from tests.kit import faults
from tests.kit.model_server import Delay, in_turn
from tests.kit.stack import running_service
from tests.kit.waiting import until
from tests.workers.test_tasks import CRITERIA, Team, outcomes, plan
from tests.workers.test_tasks import call as node


@pytest.fixture(scope="module")
def own_service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("home"), lease_seconds=2) as service:
        yield service


@pytest.fixture
def service(own_service):
    own_service.heal()
    own_service.model.calls.clear()
    own_service.model.respond = lambda call: "ok"
    return own_service


def test_no_invariant_is_broken_by_a_seeded_round_of_faults(service):
    some = [
        faults.kill_everything,
        faults.crash_before_publish,
        faults.restart_postgres,
        faults.restart_redis,
    ]
    some += [faults.flush_redis, faults.duplicate_messages]
    Random(7).shuffle(some)
    happened, broken = chaos.shake(service, 36, some, seed=7)
    assert set(broken.values()) == {0}, broken
    assert happened["model calls repeated, their step being uncommitted"] > 0


def test_sigterm_finishes_the_step_in_hand_and_hands_the_rest_on(service, user, model):
    told = threading.Event()
    model.respond = lambda call: told.wait(30) and Delay(0.3, call.body_text)
    run_id, worker = user.start("chat", name="a", turns=2), service.stack.processes["think-1"]
    until(lambda: model.calls)
    worker.signal(signal.SIGTERM)
    told.set()
    until(lambda: not worker.alive)

    assert worker.returncode == 0
    assert service.sql("SELECT schedule, steps FROM runs WHERE id = %s", run_id) == [("sent", 2)]
    service.heal()
    assert user.wait(run_id).usage.forfeited_usd == 0
    assert [call.body_text for call in model.calls] == ["a turn 1", "a turn 2"]


def test_a_worker_that_wakes_past_its_lease_commits_nothing_and_its_reservation_is_forfeit(
    service, user, model
):
    frozen = threading.Event()
    replies = in_turn("stale", "fresh")
    model.respond = lambda call: frozen.wait(30) and replies(call)
    run_id, worker = user.start("chat", name="a"), service.stack.processes["think-1"]
    until(lambda: model.calls)
    worker.signal(signal.SIGSTOP)
    frozen.set()
    until(lambda: user.run(run_id).usage.forfeited_usd > 0)
    worker.signal(signal.SIGCONT)

    assert user.wait(run_id).result == {"replies": ["fresh"]}
    assert [step.phase for step in user.steps(run_id)] == ["begin", "talk"]


def test_a_step_longer_than_its_lease_keeps_it(user, model):
    model.respond = lambda call: Delay(3)
    assert (user.wait(user.start("chat", name="a")).status, len(model.calls)) == ("succeeded", 1)


def test_an_old_state_is_upgraded_and_a_newer_one_left_alone(service, user):
    def stored_as(version):
        return lambda run: vars(run).update(state={"who": "Ada"}, state_version=version)

    newer = user.start("greeting", edit=stored_as(3), name="")
    assert user.wait(user.start("greeting", edit=stored_as(1), name="")).result == {"greeting": "Hello, Ada"}
    until(lambda: service.sql("SELECT 1 FROM runs WHERE id = %s AND dispatch > 1", newer))
    assert service.sql("SELECT status, steps, lost_leases FROM runs WHERE id = %s", newer) == [
        ("queued", 0, 0)
    ]
    user.cancel(newer)


def test_a_run_that_keeps_killing_workers_is_tried_alone_and_then_failed(service, user):
    def after_losing(leases, **given):
        run_id = user.start("chat", name="a", edit=lambda run: vars(run).update(state_version=99), **given)
        again = "UPDATE runs SET lost_leases = %s, state_version = 1, schedule = 'backlog' WHERE id = %s"
        service.sql(again, leases, run_id)
        return run_id

    worker = service.stack.processes["think-1"]
    deadly, innocent = after_losing(5, first="crash"), after_losing(3)
    assert user.wait(deadly).error.code == "worker_lost"
    assert user.wait(innocent).status == "succeeded"
    assert worker.alive


def test_a_tool_that_is_not_idempotent_is_not_called_again_after_a_crash(service, user, model, tmp_path):
    model.respond = Team(plan(node("once", "fragile", log=str(tmp_path / "log"), acts=["die", "work"])))
    run = user.task("Pay.", CRITERIA, scopes=["ledger"])
    until(lambda: not service.stack.processes["compute-1"].alive)
    service.heal()
    assert outcomes(user.finish(run)) == {"once": "outcome_unknown"}
    assert (tmp_path / "log").read_text() == "called\n"
