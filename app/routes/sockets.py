"""A run's events over a WebSocket."""

import os
import socket
import threading
from collections import deque
from contextlib import closing, suppress
from functools import lru_cache
from typing import Any
from uuid import UUID

import gevent
from flask import Blueprint, request
from flask_sock import Sock
from simple_websocket import ConnectionClosed
from wsproto.frame_protocol import FrameProtocol

from app import identity
from app.context import transaction, user_id, web
from app.feed import Lines
from app.routes.events import SocketQuery
from app.routing import parse_query
from store import journal
from store.database import OperationalError
from store.errors import NotFound

SEND_SECONDS = 60
OPTIONS = {"ping_interval": 25, "max_message_size": 4096}
ENDED, GONE, TRY_AGAIN = 1000, 1008, 1011

blueprint = Blueprint("sockets", __name__)


class SharedSocket:
    """Events and pongs are written by different greenlets. A slow reader must not get them interleaved."""

    def __init__(self, inner: socket.socket) -> None:
        self._inner, self._writing, self._owed = inner, threading.Lock(), b""

    def sendall(self, data: bytes) -> None:
        with gevent.Timeout(SEND_SECONDS, ConnectionAbortedError), self._writing:
            owed, self._owed = self._owed, b""
            self._inner.sendall(owed + data)

    def send_at_once(self, data: bytes) -> bool:
        """Never waits. False if it has sent nothing; else the rest goes before any later data."""
        if self._owed or self._writing.locked():
            return False
        try:
            self._owed = data[os.write(self._inner.fileno(), data) :]
        except OSError:
            return False
        if self._owed:
            gevent.spawn(self._catch_up)
        return True

    def _catch_up(self) -> None:
        try:
            self.sendall(b"")
        except OSError:  # Nothing may follow half a frame.
            with suppress(OSError):
                self._inner.shutdown(socket.SHUT_RDWR)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)


@lru_cache(maxsize=1)
def _frames(lines: Lines) -> bytes:
    """A server's frames are not masked, so they are the same for every subscriber."""
    protocol = FrameProtocol(client=False, extensions=[])
    return b"".join(protocol.send_data(line.json) for line in lines)


@blueprint.before_request
def admit() -> None:
    """Before the handshake, so that a refusal is an ordinary HTTP error."""
    run_id, query = (request.view_args or {})["run_id"], parse_query(SocketQuery)
    identity.authenticate_for(run_id, query.ticket)
    with transaction() as connection:
        journal.position(connection, run_id)
    request.environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)  # Compression doubles memory and latency.
    request.environ["gunicorn.socket"] = SharedSocket(request.environ["gunicorn.socket"])


def stream_events(websocket: Any, run_id: UUID) -> None:
    def shortcut(lines: Lines) -> bool:
        return bool(websocket.connected and websocket.sock.send_at_once(_frames(lines)))

    websocket.input_buffer = deque(maxlen=0)  # Nothing that a client sends is kept.
    code = TRY_AGAIN
    try:
        with closing(web().feed.follow(user_id(), run_id, parse_query(SocketQuery).after, shortcut)) as lines:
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


Sock().route("/api/runs/<uuid:run_id>/ws", bp=blueprint)(stream_events)
