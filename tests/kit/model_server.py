"""A scripted model server on loopback, so that tests go through the real SDKs.

    with ModelServer() as server:
        server.respond = lambda call: "text"
        os.environ.update(server.environment)

`respond` runs in the connection's own thread and may block. It returns text, or `Say`, `Fail`, `Drop`,
`Raw` or `Delay`. Requests that the real API would refuse never reach it, but are recorded in `calls`.
"""

import contextlib
import json
import select
import socket
import socketserver
import threading
import time
from dataclasses import dataclass, field

from tests.kit.model_protocols import ChatCompletions, Messages
from tests.kit.model_rules import Invalid, count_tokens


@dataclass
class Say:
    """A reply with a stop reason, named as in the Messages protocol."""

    text: str
    stop_reason: str = "end_turn"


@dataclass
class Fail:
    status: int
    message: str = "Scripted failure"
    headers: dict = field(default_factory=dict)
    code: str | None = None


@dataclass
class Raw:
    """A successful response with exactly this body."""

    body: bytes
    content_type: str = "application/json"


@dataclass
class Drop:
    """Close the connection without a response."""


@dataclass
class Delay:
    """Wait, unless the client hangs up first."""

    seconds: float
    then: object = "ok"


def in_turn(*outcomes):
    """A `respond` that gives each outcome once, and the last one from then on."""
    remaining = iter(outcomes)
    return lambda call: next(remaining, outcomes[-1])


@dataclass(eq=False)
class Call:
    protocol: str
    headers: dict = field(repr=False)
    connection: socket.socket = field(repr=False)
    body: dict = field(default_factory=dict, repr=False)
    blocks: list = field(default_factory=list, repr=False)
    started: float = field(default_factory=time.time)
    ended: float | None = None
    status: int | None = None
    reply: str | None = None
    usage: dict | None = None  # The token counts of `llm.messages.Usage`, once a reply is made.
    _hung_up: bool = False

    @property
    def model(self):
        return self.body.get("model")

    @property
    def text(self):
        return "\n\n".join(block.text for block in self.blocks if block.image is None)

    @property
    def body_text(self):
        """The last user text block. Chat completions usually carry the prefix in the same block."""
        return [block.text for block in self.blocks if block.role == "user" and block.image is None][-1]

    @property
    def images(self):
        return [block.image for block in self.blocks if block.image is not None]

    @property
    def hung_up(self):
        return self.wait_for_hang_up(0)

    def wait_for_hang_up(self, seconds):
        """Whether the client left before its response. A waiting client sends nothing but its goodbye."""
        if self.ended is None and not self._hung_up:
            poll = select.poll()
            poll.register(self.connection, select.POLLIN)
            if poll.poll(seconds * 1000) and self.ended is None:
                self._hung_up = True
        return self._hung_up


class ModelServer:
    """`api_key=None` takes any key. `models` are served besides Claude's; None serves any other name."""

    def __init__(
        self, respond=None, *, api_key="test-key", models=None, context_window=200_000, vision=True, port=0
    ):
        self.respond = respond or (lambda call: "ok")
        self.api_key = api_key
        self.calls = []
        self.connections = 0
        self._errors = []
        self._open = set()
        self._protocols = {
            "/v1/messages": Messages(models, context_window, vision),
            "/v1/chat/completions": ChatCompletions(models, context_window, vision),
        }
        self._listener = _Listener(("127.0.0.1", port), lambda connection, *_: self._serve(connection))
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}"
        self.openai_url = f"{self.url}/v1"

    @property
    def environment(self):
        """The variables that point Datamill's default models here."""
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": self.api_key or "any-key"}

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, error_type, *_):
        self._listener.shutdown()
        self._listener.server_close()
        for connection in list(self._open):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._errors and not error_type:
            raise self._errors[0]  # An assertion that failed in `respond` fails the test.

    def _serve(self, connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.connections += 1
        self._open.add(connection)
        with contextlib.suppress(OSError), connection.makefile("rb") as stream:
            while (request := _read_request(stream)) and (response := self._handle(connection, *request)):
                connection.sendall(response)
        self._open.discard(connection)

    def _handle(self, connection, path, headers, content):
        protocol = self._protocols.get(path)
        if protocol is None:
            return _response(404, b"Not found", "text/plain")
        call = Call(protocol.name, headers, connection)
        try:
            outcome = self._decide(protocol, call, content)
            while isinstance(outcome, Delay):
                call.wait_for_hang_up(outcome.seconds)
                outcome = outcome.then
            return None if call.hung_up or isinstance(outcome, Drop) else _render(protocol, call, outcome)
        finally:
            call.ended = time.time()

    def _decide(self, protocol, call, content):
        try:
            protocol.read(call, content, self.api_key)
        except Invalid as invalid:
            return Fail(invalid.status, str(invalid), code=invalid.code)
        finally:
            self.calls.append(call)
        try:
            return self.respond(call)
        except Exception as error:
            self._errors.append(error)
            return Fail(400, f"The test's respond function raised {error!r}")


class _Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 2048


def _read_request(stream):
    """Read by hand, because http.server's header parsing would cost more than all the rest."""
    if not (start := stream.readline()):
        return None
    headers = {}
    while line := stream.readline().strip():
        name, _, value = line.decode("latin-1").partition(":")
        headers[name.lower()] = value.strip()
    content = stream.read(length := int(headers.get("content-length", 0)))
    return (start.split()[1].decode().partition("?")[0], headers, content) if len(content) == length else None


def _render(protocol, call, outcome):
    call.status = outcome.status if isinstance(outcome, Fail) else 200
    if isinstance(outcome, Fail):
        return _response(outcome.status, json.dumps(protocol.error(outcome)).encode(), **outcome.headers)
    if isinstance(outcome, Raw):
        return _response(200, outcome.body, outcome.content_type)
    say = outcome if isinstance(outcome, Say) else Say(outcome)
    if count_tokens(say.text) > (most := protocol.max_tokens(call.body)):
        say = Say(say.text.encode()[: most * 4].decode(errors="ignore"), "max_tokens")
    call.reply = say.text
    call.usage = protocol.bill(call) | {"output_tokens": count_tokens(say.text) or 1}
    reply = protocol.reply(call, say)
    if call.body.get("stream"):
        return _response(200, "".join(protocol.events(call, reply)).encode(), "text/event-stream")
    return _response(200, json.dumps(reply).encode())


def _response(status, body, content_type="application/json", /, **headers):
    headers |= {"content-type": content_type, "content-length": len(body)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Scripted\r\n{lines}\r\n".encode() + body
