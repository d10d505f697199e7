import pytest
from hypothesis import settings

from tests.kit.analyst import SALES
from tests.kit.stack import ISSUER, METRICS_TOKEN, OTHER_ORIGIN, running_service
from tests.kit.waiting import until

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory):
    limits = {"max_file_mb": 20, "max_queued_runs": 400, "script_seconds": 30, "think_slots": 20}
    # No such folder: retrieval goes by words, and nothing is downloaded.
    offline = {"embedding_model": "/nonexistent"}
    opened = {"signup": "open", "cors_origins": OTHER_ORIGIN, "webhook_networks": "127.0.0.2/32"}
    opened |= {"metrics_token": METRICS_TOKEN, **ISSUER}
    with running_service(tmp_path_factory.mktemp("home"), **opened, **limits, **offline) as service:
        yield service


@pytest.fixture
def service(shared_service):
    """One stack for most tests, each of which is a new user of it. Tests of faults have their own."""
    shared_service.model.calls.clear()
    shared_service.model.respond = lambda call: "ok"
    yield shared_service
    cancel_the_rest = (
        "UPDATE runs SET flag = 'cancel' WHERE schedule <> 'done' AND parent_id IS NULL RETURNING 1"
    )
    until(lambda: not shared_service.sql(cancel_the_rest))


@pytest.fixture
def model(service):
    return service.model


@pytest.fixture
def user(service):
    with service.user() as user, user.http:
        yield user


@pytest.fixture
def sales(user):
    return user.put("sales.csv", SALES)
