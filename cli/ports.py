"""A loopback port for the web process."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from config.errors import SetupError

HOST = "127.0.0.1"
USUAL_PORT = 8000


@contextmanager
def reserved_port(wanted: int | None) -> Iterator[int]:
    """With no port wanted, the usual one if it is free. 0 gives any free one."""
    for port in [USUAL_PORT, 0] if wanted is None else [wanted]:
        # The abstract socket keeps another Datamill off the port while the web process is not yet on it.
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                with socket.create_server((HOST, port)) as probe:
                    port = probe.getsockname()[1]
                claim.bind(f"\0datamill-port-{port}")
            except OSError as error:
                cause = error.strerror
                continue
            yield port
            return
    raise SetupError(f"Port {wanted} cannot be used: {cause}. Choose another with --port.")
