"""Serves the application with gunicorn. The process must have been patched by gevent."""

import gc
import resource
import socket

from flask import Flask
from gunicorn import util
from gunicorn.app.base import BaseApplication

from app.context import Web
from app.factory import create_app
from config.settings import Settings
from config.tracing import start_tracing
from datamill.models.base import Problem
from store.blobs import TRIM_SECONDS
from workers.background import every


def _write_problem(client: socket.socket, status: int, reason: str, detail: str) -> None:
    """For a request that gunicorn refuses before Flask sees it, which it would answer in HTML."""
    body = Problem(title=reason, status=status, detail=detail).model_dump_json().encode()
    head = f"HTTP/1.1 {status} {reason}\r\nConnection: close\r\nContent-Type: application/problem+json\r\n"
    util.write_nonblock(client, f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, address: str, processes: int) -> None:
        self._app = create_app(settings)
        self._web: Web = self._app.extensions["datamill"]
        self._options = {
            "bind": address,
            "control_socket_disable": True,
            "graceful_timeout": 3,  # WebSockets never end by themselves, and clients reconnect.
            "keepalive": 75,
            "loglevel": "warning",
            "worker_class": "gevent",
            "worker_connections": 10_000,
            "workers": processes,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        start_tracing("web")
        self._web.feed.start()
        every(TRIM_SECONDS, self._web.blobs.trim)
        return self._app

    def run(self) -> None:
        self._web.database.check()
        self._web.database.close()  # No connection may cross the fork.
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        util.write_error = _write_problem
        gc.freeze()
        super().run()
