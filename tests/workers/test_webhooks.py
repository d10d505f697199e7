"""Webhooks. The service may reach 127.0.0.2, and no other private address."""

from ipaddress import ip_network

import pytest
from standardwebhooks import Webhook

from datamill.models.runs import Budget
from tests.kit.analyst import Analyst
from tests.kit.listener import listener
from tests.kit.waiting import until
from workers.webhooks import may_reach


def tried(user, hook):
    return until(lambda: [each for each in user.deliveries(hook.id) if each.outcome])


def test_a_root_that_needs_a_person_or_ends_is_told_and_signed(user, model, sales):
    model.respond = Analyst()
    with listener(host="127.0.0.2") as server:
        hook = user.add_webhook(f"{server.url}/in?from=mill")
        run = user.finish(user.ask("Total?", budget=Budget(max_steps=1)))
        until(lambda: server.requests)
        user.decide(run.id, False)
        batch = user.finish(user.batch({"type": "parse"}))
        until(lambda: sum(each.delivered for each in user.deliveries(hook.id)) == 3)
    told = [Webhook(hook.secret).verify(each.body, dict(each.headers)) for each in server.requests]
    assert sorted((each["data"]["run_id"], each["type"]) for each in told) == [
        (str(run.id), "run.finished"),
        (str(run.id), "run.needs_human"),
        (str(batch.id), "run.finished"),
    ]
    assert server.requests[0].path == "/in?from=mill"
    assert "secret" not in user.http.get("/api/webhooks").text


def test_a_delivery_is_tried_again_under_one_id_and_follows_no_redirect(service, user):
    with listener() as elsewhere:
        answers = iter([(307, {"Location": elsewhere.url}, b""), (204, {}, b"")])
        with listener(lambda _: next(answers), "127.0.0.2") as server:
            hook = user.add_webhook(server.url)
            user.script("pass")
            (first,) = tried(user, hook)
            assert (first.outcome, first.delivered, bool(first.due_at)) == ("HTTP 307", False, True)
            service.sql("UPDATE deliveries SET due_at = now() WHERE id = %s", first.id)
            (last,) = until(lambda: [each for each in user.deliveries(hook.id) if each.delivered])
    assert (last.attempts, last.due_at, elsewhere.requests) == (2, None, [])
    assert len({each.headers["webhook-id"] for each in server.requests}) == 1


def test_a_name_that_leads_to_a_private_address_is_not_connected_to(user):
    with listener() as server:
        hook = user.add_webhook(server.url.replace("127.0.0.1", "localhost"))
        user.script("pass")
        assert tried(user, hook)[0].outcome.startswith("Refused")
    assert server.requests == []


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "100.64.0.1", "169.254.1.1", "224.0.1.1"),
        *("::1", "fd00::1", "fe80::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not may_reach(address, [])
    assert may_reach(address, [ip_network(address)])


def test_public_addresses():
    assert [may_reach(each, []) for each in ("93.184.216.34", "2606:2800:220:1::1")] == [True, True]
