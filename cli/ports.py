"""A loopback port for the web process."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

from config.errors import SetupError

HOST = "127.0.0.1"
USUAL_PORT = 8000


@contextmanager
def reserved_port(wanted: int | None, patience: float) -> Iterator[int]:
    """With no port wanted, the usual one if it comes free within `patience` seconds. 0 gives any."""
    deadline, port = time.monotonic() + patience, USUAL_PORT if wanted is None else wanted
    # The abstract socket keeps another Datamill off the port while the web process is not yet on it.
    with socket.socket(socket.AF_UNIX) as claim:
        while True:
            try:
                with socket.create_server((HOST, port)) as probe:
                    found = probe.getsockname()[1]
                claim.bind(f"\0datamill-port-{found}")
                break
            except OSError as error:
                if time.monotonic() < deadline:
                    time.sleep(0.05)
                elif wanted is None and port:
                    port = 0
                else:
                    cause = os.strerror(error.errno or 0)
                    raise SetupError(
                        f"Port {port} cannot be used: {cause}. Choose another with --port."
                    ) from None
        yield found
