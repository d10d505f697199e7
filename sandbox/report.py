"""Reads what a script's process says about itself. The script can forge it, so nothing is taken on trust."""

import json
import math
import re
from typing import Any, Self

from pydantic import BaseModel, model_validator

from sandbox.models import Declared, ScriptError

DEPTH = 80
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Report(BaseModel):
    result: Declared | None = None
    error: ScriptError | None = None
    out_of_memory: bool = False

    @model_validator(mode="after")
    def _result_fits_its_type(self) -> Self:
        if self.result and not _fits(self.result):
            raise ValueError("The result's value does not fit its type.")
        return self


def parse(raw: bytes | bytearray) -> Report | None:
    try:
        return Report.model_validate(_storable(json.loads(raw), DEPTH))
    except (ValueError, RecursionError):
        return None


def clean(text: str) -> str:
    """Postgres stores neither NUL nor half a surrogate pair."""
    return UNSTORABLE.sub("\ufffd", text)


def _storable(value: Any, depth: int) -> Any:
    if depth < 0:
        raise ValueError("The report is nested too deeply.")
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list):
        return [_storable(each, depth - 1) for each in value]
    if isinstance(value, dict):
        return {clean(key): _storable(each, depth - 1) for key, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _fits(result: Declared) -> bool:
    match result.type, result.value:
        case "number", bool():
            return False
        case ("number", int() | float() | None) | ("text", str() | None) | ("list", list()):
            return True
        case "table", {"columns": list(columns), "rows": list(rows)}:
            even = all(isinstance(row, list) and len(row) == len(columns) for row in rows)
            return even and all(isinstance(column, str) for column in columns)
    return False
