"""A run's events, as a list and over a WebSocket."""

import socket
import threading
from collections import deque
from contextlib import closing, suppress
from typing import Any
from uuid import UUID

import gevent
from flask import Blueprint, g, request
from flask_sock import Sock
from pydantic import Field
from simple_websocket import ConnectionClosed

from app import identity
from app.context import transaction, user_id, web
from app.routing import Count, parse_query, route
from datamill.models.accounts import Ticket
from datamill.models.base import Label, Request
from datamill.models.events import Events
from store import credentials, journal
from store.database import OperationalError
from store.errors import NotFound

SEND_SECONDS = 60
OPTIONS = {"ping_interval": 25, "max_message_size": 4096}
ENDED, GONE, TRY_AGAIN = 1000, 1008, 1011

sockets = Blueprint("sockets", __name__)


class EventsQuery(Request):
    after: Count = 0
    limit: int = Field(default=1000, ge=1, le=1000)


class SocketQuery(Request):
    after: Count = 0
    ticket: Label | None = None


@route("GET", "/api/runs/<uuid:run_id>/events")
def list_events(run_id: UUID, query: EventsQuery) -> Events:
    with transaction() as connection:
        last_seq = journal.position(connection, run_id).last_seq
        events = journal.list_events(connection, run_id, query.after, query.limit)
    return Events(events=events, more=query.after + len(events) < last_seq)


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
    if query.ticket:
        g.user_id = identity.redeem("ticket", query.ticket, str(run_id))
    else:
        identity.authenticate()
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
