"""Effects on a workspace's memory."""

from typing import Any

HANDLERS: dict[Any, Any] = {}
