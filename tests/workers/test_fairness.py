"""Windows, priorities and overload. The shared stack has 20 think slots."""

import threading

from tests.kit.waiting import until
from tests.workers.test_steering import chats


class Turnstile:
    """Holds every model call until it is let through."""

    def __init__(self, model):
        self.model, self.passes = model, threading.Semaphore(0)
        model.respond = lambda call: self.passes.acquire(timeout=60) and "ok"

    def next_caller(self):
        """Who gets the slot that one finished call frees."""
        before = len(self.model.calls)
        self.passes.release()
        return until(lambda: self.model.calls[before:])[0].body_text.split()[0]

    def open(self):
        self.passes.release(10_000)


def queued(service, run_id):
    return any(message.startswith(str(run_id)) for message in service.broker.waiting_messages())


def test_another_users_run_takes_the_next_free_slot(service, user, model):
    turnstile = Turnstile(model)
    user.start_many("chat", [{"name": "bulk"}] * 200)
    until(lambda: len(model.calls) == 20)
    assert len(service.sql("SELECT 1 FROM runs WHERE user_id = %s AND schedule = 'backlog'", user.id)) >= 170

    assert queued(service, service.user().start("chat", name="other"))
    assert turnstile.next_caller() == "other"
    turnstile.open()


def test_a_users_own_question_does_not_wait_behind_their_batch(user, model):
    turnstile = Turnstile(model)
    user.start("tree", children=chats(200))
    until(lambda: len(model.calls) == 20)
    user.start("chat", name="question")
    assert "question" in [turnstile.next_caller() for _ in range(2)]
    turnstile.open()


def test_two_jobs_of_one_user_share_the_window(user, model):
    turnstile = Turnstile(model)
    user.start("tree", children=chats(100))
    until(lambda: len(model.calls) == 20)
    second = user.start("tree", children=chats(100, name="second"))
    while not list(user.children(second)):
        turnstile.next_caller()
    callers = [turnstile.next_caller() for _ in range(24)]
    assert 8 <= callers.count("second") <= 16
    turnstile.open()


def test_a_merely_long_queue_causes_no_resend(service, user, model):
    turnstile = Turnstile(model)
    user.start_many("chat", [{"name": "bulk"}] * 22)
    until(lambda: len(model.calls) == 20)
    waiting = "SELECT dispatch, due_at FROM runs WHERE user_id = %s AND schedule = 'sent'"
    first_due = max(row.due_at for row in service.sql(waiting, user.id))

    until(lambda: all(row.due_at > first_due for row in service.sql(waiting, user.id)))
    assert [row.dispatch for row in service.sql(waiting, user.id)] == [1, 1]
    turnstile.open()


def test_past_the_queue_limit_the_api_says_when_to_come_back(user, model):
    turnstile = Turnstile(model)
    user.start_many("chat", [{"name": "bulk"}] * 425)
    answer = user.http.post("/api/runs", json={"kind": "script", "code": "pass"})
    assert (answer.status_code, answer.headers["Retry-After"]) == (429, "10")
    assert user.service.user().script("pass").status == "queued"
    turnstile.open()
