"""Writing to a person. Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Text from files and models must not be able to steer the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str, *, end: str = "\n") -> None:
    """Piped output is data for another program, and is left as it is."""
    sys.stdout.write((harmless(text) if sys.stdout.isatty() else text) + end)
    sys.stdout.flush()


def note(text: str, style: str = "") -> None:
    if sys.stderr.isatty():
        console().print(harmless(text), style=style)
    else:
        click.echo(harmless(text), err=True)


def say_list(as_json: bool, items: Iterable["BaseModel"], lines: Iterable[str], nothing: str) -> None:
    if as_json:
        say(json.dumps([item.model_dump(mode="json") for item in items], indent=2))
    elif text := "\n".join(lines):
        say(text)
    else:
        note(nothing)


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def busy(text: str, *, logged: bool = True) -> Iterator[Callable[[str], None]]:
    """A spinner whose text can be changed. Without a terminal, one line if it is `logged`."""
    if not sys.stderr.isatty():
        if logged:
            note(f"{text}...")
        yield lambda _: None
        return
    from rich.text import Text

    with console().status(Text(text)) as status:
        yield lambda newer: status.update(Text(harmless(newer)))
