"""Whether this process lives, and whether the service can take work."""

from typing import get_args

from werkzeug.exceptions import ServiceUnavailable

from agents.machine import Queue
from app.context import web
from app.routing import route
from datamill.models.base import Resource
from store import schedule


class Health(Resource):
    status: str = "ok"


@route("GET", "/healthz", public=True)
def alive() -> Health:
    return Health()


@route("GET", "/readyz", public=True)
def ready() -> Health:
    web().broker.redis.ping()
    with web().database.presenting("") as connection:
        slots = schedule.live_slots(connection)
    if missing := [queue for queue in get_args(Queue) if queue not in slots]:
        raise ServiceUnavailable(
            f"No worker serves `{missing[0]}`. Start one with `datamill worker {missing[0]}`."
        )
    return Health()
