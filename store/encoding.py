"""Values as JSON that Postgres accepts."""

import math
import re
from typing import Any

from pydantic import BaseModel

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
