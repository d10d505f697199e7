"""Shortening output for prompts and events, always with a mark where something is left out."""

import json
from typing import Any

from datamill.models.events import ScriptFinished
from datamill.models.results import Declared, ScriptResult

EVENT_CHARACTERS = 4000
EVENT_NAMES = 50
MARK_CHARACTERS = 40  # To leave out less would save nothing.


def clip(text: str, limit: int) -> str:
    """Keeps both ends: a script prints its checks first and its answer last."""
    if len(text) <= limit + MARK_CHARACTERS:
        return text
    return (
        f"{text[: limit // 2]}\n[... {len(text) - limit:,} characters left out ...]\n{text[-(limit // 2) :]}"
    )


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def script_finished(result: ScriptResult) -> ScriptFinished:
    declared = result.declared
    if declared and len(text := as_json(declared.value)) > EVENT_CHARACTERS:
        declared = Declared(type="text", value=clip(text, EVENT_CHARACTERS), truncated=True)
    return ScriptFinished(
        stdout=clip(result.stdout, EVENT_CHARACTERS),
        stderr=clip(result.stderr, EVENT_CHARACTERS),
        declared=declared,
        artifacts=result.artifacts[:EVENT_NAMES],
        files_read=result.files_read[:EVENT_NAMES],
        error=result.error,
        limit=result.limit,
    )
