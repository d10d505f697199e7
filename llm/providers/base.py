"""What the protocols share: connections, and the reading of failures."""

import json
import queue
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from types import ModuleType
from typing import ClassVar, Generic, NamedTuple, TypeVar

import httpx2
from pydantic import SecretStr, ValidationError

from config.models import ModelSettings, served
from llm.errors import Malformed, TimedOut
from llm.failures import Unavailable, explain
from llm.messages import Prompt, Usage

Client = TypeVar("Client")


class Answer(NamedTuple):
    """A response before it is judged and priced. Stop reasons are named as in the Messages protocol."""

    text: str
    stop_reason: str | None
    usage: Usage


class Provider(ABC, Generic[Client]):
    sdk: ModuleType
    client_class: Callable[..., Client]
    most_tokens_per_image: ClassVar[int]

    def __init__(self, settings: ModelSettings, key: SecretStr | None, base_url: str) -> None:
        # The SDKs want a key even if the server does not.
        self._key = key.get_secret_value() if key else "none"
        self._base_url = base_url
        self._timeout = httpx2.Timeout(settings.model_timeout_seconds, connect=settings.model_connect_seconds)
        self._tls = httpx2.create_ssl_context()
        # A client searches all its connections at every request, so each call in flight has its own client.
        self._idle: queue.LifoQueue[Client] = queue.LifoQueue()

    @abstractmethod
    def _post(self, client: Client, name: str, prompt: Prompt) -> httpx2.Response: ...

    @abstractmethod
    def _read(self, content: bytes, prompt: Prompt) -> Answer: ...

    def send(self, model: str, prompt: Prompt) -> Answer:
        """One try. Raises Unavailable or ModelError, without the SDK's error, which may quote the key."""
        prefix = self.sdk.__name__.upper()
        client = self._take_client()
        try:
            response = self._post(client, served(model).name, prompt)
        except self.sdk.APIStatusError as error:
            raise explain(error.response, self._said(error.response), model, prefix) from None
        except self.sdk.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                raise TimedOut(
                    f"{model} gave no reply in {self._timeout.read:g} s. "
                    "Retry the run, or raise DATAMILL_MODEL_TIMEOUT_SECONDS if the model is slow."
                ) from None
            cause = self._fit_to_show(str(error.__cause__ or error))
            raise Unavailable(
                f"{model} cannot be reached ({cause}). If this lasts, check {prefix}_BASE_URL."
            ) from None
        finally:
            self._idle.put(client)
        try:
            return self._read(response.content, prompt)
        except ValidationError:
            raise Malformed(
                f"The response for {model} is not a model's reply ({self._said(response)}). "
                f"Check that {prefix}_BASE_URL names the server's API."
            ) from None

    def _take_client(self) -> Client:
        try:
            return self._idle.get_nowait()
        except queue.Empty:
            http = self.sdk.DefaultHttpxClient(verify=self._tls, follow_redirects=False)
            return self.client_class(
                api_key=self._key,
                base_url=self._base_url,
                timeout=self._timeout,
                max_retries=0,
                http_client=http,
            )

    def _said(self, response: httpx2.Response) -> str:
        try:
            return self._fit_to_show(str(json.loads(response.content)["error"]["message"]))
        except (ValueError, LookupError, TypeError):
            return self._fit_to_show(response.text)

    def _fit_to_show(self, text: str) -> str:
        """Short, printable and without the key, which some servers echo whole or with its middle starred."""
        if len(self._key) >= 8:  # A shorter one is a local server's placeholder, and may be a common word.
            text = text.replace(self._key, "[key]")
        text = re.sub(r"\S*\*{4}\S*", "[key]", " ".join(text[:400].split()))
        return "".join(filter(str.isprintable, text)).rstrip(".")
