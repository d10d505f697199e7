"""A run's events over the WebSocket, resumed from the last one seen whenever the connection drops."""

import time
from collections.abc import Generator

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import connect

from datamill.errors import DatamillError
from datamill.models.events import Event
from datamill.transport import RESTARTING, Transport, refusal

RUN_ENDED = 1000


def watch(transport: Transport, path: str, after: int) -> Generator[Event, None, None]:
    address, pauses = "ws" + transport.url.removeprefix("http") + path, transport.pauses()
    while True:
        try:
            with connect(
                f"{address}?after={after}",
                additional_headers=transport.headers,
                proxy=None if transport.is_local else True,
                compression=None,
                max_size=None,
                close_timeout=1,
            ) as socket:
                transport.has_answered, pauses = True, transport.pauses()
                while True:
                    event = Event.model_validate_json(socket.recv())
                    after = event.seq
                    yield event
        except InvalidStatus as refused:
            response = refused.response
            error: DatamillError = refusal(response.status_code, bytes(response.body), response.headers)
            if response.status_code not in RESTARTING:
                raise error from None
        except (WebSocketException, OSError) as cause:
            if isinstance(cause, ConnectionClosed) and cause.rcvd and cause.rcvd.code == RUN_ENDED:
                return
            error = transport.unreachable(cause)
        if (pause := next(pauses, None)) is None:
            raise error
        time.sleep(pause)
