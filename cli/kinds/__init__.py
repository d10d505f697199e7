"""How each kind of run looks in a terminal.

A kind's module has `show(run)`, which prints its result. It may have `remark(event)`, which gives the
text and style that go on the line of the event's step; `watcher()`, which shows events in place of those
lines; and `save(client, run, folder)`, which saves its files.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any


def part(kind: str, name: str) -> Any:
    module = f"{__name__}.{kind}"
    return getattr(import_module(module), name, None) if kind.isidentifier() and find_spec(module) else None
