"""Settings as they were given, unchecked: to load `Settings` would slow every client command."""

import os
from pathlib import Path

from config.home import default_home

SETTING_PREFIXES = ("DATAMILL_", "ANTHROPIC_", "OPENAI_")


def given_settings() -> dict[str, str]:
    from dotenv import dotenv_values

    given = [(name.upper(), value) for name, value in [*dotenv_values(".env").items(), *os.environ.items()]]
    return {name: value for name, value in given if value and name.startswith(SETTING_PREFIXES)}


def given_home() -> Path:
    """The same as `Settings.home`."""
    return Path(given_settings().get("DATAMILL_HOME", default_home())).expanduser().resolve()
