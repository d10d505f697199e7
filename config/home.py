"""Where data lives unless DATAMILL_HOME says otherwise. Client commands need it without `Settings`."""

import os
from pathlib import Path


def default_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share") / "datamill"
