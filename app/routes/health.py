"""Whether this process lives, whether the service can take work, and how much is waiting."""

import hmac
from typing import get_args

from flask import Response, request
from prometheus_client import CollectorRegistry, Gauge, generate_latest
from werkzeug.exceptions import ServiceUnavailable, Unauthorized

from agents.machine import Queue
from app.context import web
from app.routing import route
from datamill.models.base import Resource
from store import schedule

GAUGES = {
    "depth": "Runs that are waiting for a worker.",
    "oldest_wait_seconds": "How long the first of them has waited.",
    "running": "Runs that a worker holds.",
    "workers": "Workers that are alive.",
    "slots": "Steps that they can take at once.",
}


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


@route("GET", "/metrics", public=True, sends=["text/plain"])
def get_metrics() -> Response:
    """For Prometheus. Its bearer token is the operator's DATAMILL_METRICS_TOKEN."""
    secret, given = web().settings.metrics_token, request.headers.get("Authorization", "").encode()
    if not (secret and hmac.compare_digest(given, f"Bearer {secret.get_secret_value()}".encode())):
        raise Unauthorized("Set DATAMILL_METRICS_TOKEN, and send it as the bearer token.")
    with web().database.overseeing() as connection:
        rows = schedule.gauges(connection, get_args(Queue))
    registry = CollectorRegistry()
    for name, meaning in GAUGES.items():
        gauge = Gauge(f"datamill_queue_{name}", meaning, ["queue"], registry=registry)
        for row in rows:
            gauge.labels(row["queue"]).set(row[name])
    return Response(generate_latest(registry), content_type="text/plain; version=0.0.4; charset=utf-8")
