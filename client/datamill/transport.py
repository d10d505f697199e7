"""HTTP to one server: errors as exceptions, and patience with a server that is restarting."""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from datamill.errors import ApiError, DatamillError, Unreachable
from datamill.models.base import Page, Problem

Model = TypeVar("Model", bound=BaseModel)

RESTARTING = (502, 503, 504)


def refusal(status: int, body: bytes, headers: Mapping[str, str]) -> ApiError:
    try:
        detail = Problem.model_validate_json(body).detail
    except ValidationError:
        detail = f"The server answered {status}, and not as Datamill does. Check its address and any proxy."
    wait = headers.get("Retry-After", "")
    return ApiError(status, detail, float(wait) if wait.isdigit() else None)


class Transport:
    def __init__(self, url: str, token: str, patience: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise DatamillError(f"The server's address must start with http:// or https://, not {url!r}.")
        if not (token.isascii() and token.isprintable()):
            raise DatamillError("The token holds a character that no token has. Copy it again.")
        self.url = url.rstrip("/")
        self.headers = {"Authorization": f"Bearer {token}"}
        # A proxy named in the environment must not be handed the token of a server on this machine.
        self.is_local = httpx2.URL(url).host in ("127.0.0.1", "localhost", "::1")
        self.has_answered = False
        self._patience = patience
        self.http = httpx2.Client(
            base_url=self.url,
            headers=self.headers,
            timeout=httpx2.Timeout(300, connect=10),
            trust_env=not self.is_local,
            verify=url.startswith("https:"),  # Loading certificates takes time, and plain HTTP has none.
        )

    def pauses(self) -> Iterator[float]:
        """How long to wait before each further try. A server that has never answered gets none."""
        deadline, pause = time.monotonic() + self._patience, 0.05  # From the first failure: this is lazy.
        while self.has_answered and time.monotonic() < deadline:
            yield pause
            pause = min(2 * pause, 1)

    def unreachable(self, cause: Exception) -> Unreachable:
        return Unreachable(f"Datamill at {self.url} did not answer ({cause}). Check that it is running.")

    def send(
        self, method: str, path: str, *, repeatable: bool = False, stream: bool = False, **options: Any
    ) -> httpx2.Response:
        """A GET, or a request that is `repeatable`, is sent again while the server restarts."""
        if "params" in options:
            options["params"] = {
                name: str(value) for name, value in options["params"].items() if value is not None
            }
        pauses = self.pauses() if repeatable or method == "GET" else iter(())
        while True:
            try:
                response = self.http.send(self.http.build_request(method, path, **options), stream=stream)
                self.has_answered = True
                if response.is_success:
                    return response
                error: DatamillError = refusal(response.status_code, response.read(), response.headers)
                if response.status_code not in RESTARTING:
                    raise error
            except httpx2.TransportError as cause:
                error = self.unreachable(cause)
            if (pause := next(pauses, None)) is None:
                raise error
            time.sleep(pause)

    def call(
        self, model: type[Model], method: str, path: str, body: BaseModel | None = None, **options: Any
    ) -> Model:
        if body:
            options["json"] = body.model_dump(mode="json", by_alias=True)
        return model.model_validate_json(self.send(method, path, **options).content)

    def each(self, model: type[Page[Model]], path: str, params: dict[str, Any]) -> Iterator[Model]:
        page = self.call(model, "GET", path, params=params)
        yield from page.items
        while page.next:
            page = self.call(model, "GET", path, params=params | {"cursor": page.next})
            yield from page.items

    def save(self, path: str, target: Path, **options: Any) -> Path:
        """The target is replaced only by a whole download."""
        with closing(self.send("GET", path, stream=True, **options)) as response:
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".{uuid.uuid4().hex}.part")
            try:
                with draft.open("wb") as file:
                    file.writelines(response.iter_bytes())
                return draft.replace(target)
            except httpx2.TransportError as cause:
                raise self.unreachable(cause) from None
            finally:
                draft.unlink(missing_ok=True)
