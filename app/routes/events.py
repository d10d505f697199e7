"""A run's events, as a list and as server-sent events."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from uuid import UUID

from flask import Response, request
from pydantic import Field

from app import identity
from app.context import transaction, user_id, web
from app.feed import Line
from app.routing import Count, parse_query, route
from datamill.models.accounts import Ticket
from datamill.models.base import Label, Request
from datamill.models.events import Events
from store import credentials, journal
from store.database import OperationalError
from store.errors import NotFound

STREAM = "text/event-stream"


class SocketQuery(Request):
    after: Count = 0
    ticket: Label | None = None


class EventsQuery(SocketQuery):
    limit: int = Field(default=1000, ge=1, le=1000)


@route("GET", "/api/runs/<uuid:run_id>/events", sends=[STREAM], also=[204], headers=["Last-Event-ID"])
def list_events(run_id: UUID, query: EventsQuery) -> Events | Response:
    """With `Accept: text/event-stream`, the same as server-sent events, until the run ends."""
    with transaction() as connection:
        position = journal.position(connection, run_id)
        if request.accept_mimetypes.best_match(["application/json", STREAM]) != STREAM:
            events = journal.list_events(connection, run_id, query.after, query.limit)
            return Events(events=events, more=query.after + len(events) < position.last_seq)
    after = parse_query(
        SocketQuery, {"after": request.headers.get("Last-Event-ID") or str(query.after)}
    ).after
    if position.ended and after >= position.last_seq:
        return Response(status=204)  # Which tells an EventSource not to come back.
    lines = web().feed.follow(user_id(), run_id, after)
    return Response(_server_sent(lines), mimetype=STREAM, headers={"X-Accel-Buffering": "no"})


def _server_sent(lines: Generator[Line | None, None, None]) -> Iterator[str]:
    with closing(lines), suppress(NotFound, OperationalError):
        yield ":\n\n"  # A comment, which sends the headers now, and later finds out if the reader has gone.
        yield from (f"id: {line.seq}\ndata: {line.json}\n\n" if line else ":\n\n" for line in lines)


@route("POST", "/api/runs/<uuid:run_id>/ticket")
def create_ticket(run_id: UUID) -> Ticket:
    with transaction() as connection:
        journal.position(connection, run_id)
        ticket = credentials.issue(connection, user_id(), "ticket", str(run_id), identity.TICKET_LIFETIME)
    return Ticket(ticket=ticket.key, expires_in=identity.TICKET_LIFETIME.seconds)
