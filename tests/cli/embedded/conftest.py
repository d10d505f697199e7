import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import cli


@pytest.fixture
def python():
    """Start Python code, such as a supervisor to be killed, with its stdout piped."""
    started = []

    def start(code, *args, **options):
        process = subprocess.Popen(
            [sys.executable, "-u", "-c", textwrap.dedent(code), *args],
            cwd=Path(cli.__file__).parents[1],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()
