"""Logs as JSON lines, with the run that each is about."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from uuid import UUID

OURS = ("app", "cli", "llm", "store", "workers")

run_id: ContextVar[UUID | None] = ContextVar("run_id", default=None)


class JsonLines(logging.Formatter):
    """An exception's message may quote a file, a prompt or a key, so only debugging shows it."""

    def __init__(self, messages: bool) -> None:
        super().__init__()
        self._messages = messages

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "run_id": getattr(record, "run_id", None) or run_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = f"{type(error).__name__}: {error}" if self._messages else type(error).__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        return json.dumps({name: value for name, value in line.items() if value is not None}, default=str)


def start_logging(level: str) -> None:
    """Other libraries keep to warnings, since below that the models' SDKs log whole prompts."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(messages=level == "debug"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for name in OURS:
        logging.getLogger(name).setLevel(level.upper())
