"""A run's events, as a list, as server-sent events and over a WebSocket."""

import socket
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Any
from uuid import UUID

import gevent
from flask import Blueprint, Response, request
from flask_sock import Sock
from pydantic import Field
from simple_websocket import ConnectionClosed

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

SEND_SECONDS = 60
STREAM = "text/event-stream"
OPTIONS = {"ping_interval": 25, "max_message_size": 4096}
ENDED, GONE, TRY_AGAIN = 1000, 1008, 1011

sockets = Blueprint("sockets", __name__)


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


class _SharedSocket:
    """Events and pongs are written by different greenlets. A slow reader must not get them interleaved."""

    def __init__(self, inner: socket.socket) -> None:
        self._inner, self._writing = inner, threading.Lock()

    def sendall(self, data: bytes) -> None:
        with gevent.Timeout(SEND_SECONDS, ConnectionAbortedError), self._writing:
            self._inner.sendall(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)


@sockets.before_request
def admit() -> None:
    """Before the handshake, so that a refusal is an ordinary HTTP error."""
    run_id, query = (request.view_args or {})["run_id"], parse_query(SocketQuery)
    identity.authenticate_for(run_id, query.ticket)
    with transaction() as connection:
        journal.position(connection, run_id)
    request.environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)  # Compression doubles memory and latency.
    request.environ["gunicorn.socket"] = _SharedSocket(request.environ["gunicorn.socket"])


def stream_events(websocket: Any, run_id: UUID) -> None:
    websocket.input_buffer = deque(maxlen=0)  # Nothing that a client sends is kept.
    code = TRY_AGAIN
    try:
        with closing(web().feed.follow(user_id(), run_id, parse_query(SocketQuery).after)) as lines:
            for line in lines:
                if line:
                    websocket.send(line.json)
                elif not websocket.connected:
                    return
        code = ENDED
    except NotFound:
        code = GONE
    except (OSError, OperationalError):
        pass
    finally:
        with suppress(ConnectionClosed, OSError):
            websocket.close(code)
            websocket.thread.join(2)  # Hanging up before the client's goodbye could reset unread frames.


Sock().route("/api/runs/<uuid:run_id>/ws", bp=sockets)(stream_events)
