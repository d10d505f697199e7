"""Values as JSON that Postgres accepts."""

import math
import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: Any) -> Any:
    """Scripts, files and models produce NUL, lone surrogates and NaN; Postgres refuses all three."""
    match value:
        case str():
            return _UNSTORABLE.sub("\ufffd", value)
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {storable(key): storable(item) for key, item in value.items()}
        case list() | tuple():
            return [storable(item) for item in value]
        case BaseModel():
            return storable(value.model_dump())
    return value


def encoded(value: Any) -> bytes:
    """`storable` as JSON. Nearly every value is so already, and need not be walked in Python."""
    with suppress(PydanticSerializationError):
        if b"\\u0000" not in (text := to_json(value, inf_nan_mode="null")):
            return text
    return to_json(storable(value))
