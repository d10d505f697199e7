"""The Python SDK for Datamill."""

from typing import TYPE_CHECKING, Any

from datamill.errors import ApiError, DatamillError, Unreachable

if TYPE_CHECKING:
    from datamill.client import Client

__all__ = ["ApiError", "Client", "DatamillError", "Unreachable"]


def __getattr__(name: str) -> Any:
    # The server imports `datamill.models`, and has no use for an HTTP client.
    if name == "Client":
        from datamill.client import Client

        return Client
    raise AttributeError(f"module 'datamill' has no attribute {name!r}")
