"""Sends webhooks, signed as Standard Webhooks lays down. It runs in `think` workers, under gevent."""

import json
import socket
import ssl
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import cache
from http.client import HTTPConnection, HTTPException
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit, urlunsplit

import gevent
from gevent.pool import Pool
from standardwebhooks import Webhook

from store import webhooks
from store.webhooks import Due
from workers.services import Services

AT_ONCE = 500
SECONDS = 10
GLOBAL_UNICAST = IPv6Network("2000::/3")  # Outside it lie the ways to spell an IPv4 address.

Networks = Sequence[IPv4Network | IPv6Network]


class Forbidden(OSError):
    pass


def may_reach(host: str, allowed: Networks) -> bool:
    address = ip_address(host)
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address) and (address not in GLOBAL_UNICAST or address.sixtofour):
        return False
    return address.is_global and not address.is_multicast


class Sender:
    def __init__(self, services: Services) -> None:
        self._services, self._pool = services, Pool(AT_ONCE)

    def send_due(self) -> None:
        for due in self._services.database.call(webhooks.take_due, self._pool.free_count()):
            self._pool.spawn(self._deliver, due)

    def _deliver(self, due: Due) -> None:
        try:
            with gevent.Timeout(SECONDS, TimeoutError):
                status = _post(due, self._services.settings.webhook_networks)
            outcome, delivered = f"HTTP {status}", 200 <= status < 300
        except (OSError, HTTPException, UnicodeError) as error:
            outcome, delivered = str(error) if isinstance(error, Forbidden) else type(error).__name__, False
        self._services.database.call(webhooks.record, due.id, outcome, delivered)


def _post(due: Due, allowed: Networks) -> int:
    """No proxy is used and no redirect followed, since either would choose another address."""
    about = {"run_id": str(due.run_id), "workspace_id": str(due.workspace_id), "seq": due.seq}
    body = json.dumps({"type": due.type, "timestamp": due.at.isoformat(), "data": about | due.data})
    url, now, message_id = urlsplit(due.url), datetime.now(UTC), f"msg_{due.id.hex}"
    headers = {
        "Host": url.netloc,
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(due.secret).sign(message_id, now, body),
    }
    host, secure = url.hostname or "", url.scheme == "https"
    with closing(HTTPConnection(host, url.port or (443 if secure else 80))) as connection:
        connection.sock = _connect(host, connection.port, allowed)
        if secure:
            connection.sock = _tls().wrap_socket(connection.sock, server_hostname=host)
        connection.request("POST", urlunsplit(("", "", url.path, url.query, "")), body, headers)
        return connection.getresponse().status


def _connect(host: str, port: int, allowed: Networks) -> socket.socket:
    """To the very address that was checked, so a name that changes its answer gains nothing."""
    failure: OSError = Forbidden("Refused: the address is private. See DATAMILL_WEBHOOK_NETWORKS.")
    for *_, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        if may_reach(str(address[0]), allowed):
            try:
                return socket.create_connection((str(address[0]), port), SECONDS)
            except OSError as error:
                failure = error
    raise failure


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
