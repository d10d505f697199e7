"""The embedded Redis. It carries only hints, so it saves nothing."""

import socket
from pathlib import Path

from cli.embedded.server import Server

SOCKET = "redis.sock"


class Redis(Server):
    name = "Redis"
    program = "redis-server"

    @property
    def url(self) -> str:
        return f"unix://{self._socket_folder}/{SOCKET}"

    def _prepare(self, program: Path) -> list[str | Path]:
        (self.folder / "dump.rdb").unlink(missing_ok=True)  # Left by a client's SAVE; Redis would load it.
        return [
            program,
            *("--port", "0", "--unixsocket", SOCKET, "--unixsocketperm", "700"),
            *("--save", "", "--appendonly", "no"),
            *("--hz", "50"),  # Redis notices a stop signal only on this tick.
            *("--proc-title-template", f"{{title}} {self._tag}"),
        ]

    def _answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            try:
                connection.connect(f"{self._socket_folder}/{SOCKET}")
                connection.sendall(b"PING\r\n")
                return connection.recv(16) == b"+PONG\r\n"
            except OSError:
                return False
