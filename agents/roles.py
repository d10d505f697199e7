"""Asking a model to play a role, and reading the tagged text that it answers with."""

import re
import textwrap
from collections.abc import Callable
from typing import TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from agents.clipping import as_json, clip
from agents.effects import AskModel, Perform, StepFailed

Parsed = TypeVar("Parsed")


class Malformed(Exception):
    """The reply is not in the form that was asked for. The message is shown to the model."""


def templates(package: str) -> Environment:
    """The prompts in a package's `prompts` folder."""
    environment = Environment(
        loader=PackageLoader(package, "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"clip": clip, "json": as_json, "inside": inside}
    return environment


def inside(text: str, name: str) -> str:
    """Text between tags that it cannot close."""
    body = re.sub(f"<(?=\\s*/\\s*{name})", "&lt;", text.strip("\n"), flags=re.IGNORECASE)
    return f"<{name}>\n{body}\n</{name}>"


def tag(reply: str, name: str) -> str:
    """From the first opening tag to the last closing one, as a script may hold either in a string."""
    # Reasoning before the reply may mention the tag in passing, so one that starts a line comes first.
    opening = re.search(f"^[ \\t]*<{name}>", reply, re.MULTILINE) or re.search(f"<{name}>", reply)
    end = reply.rfind(f"</{name}>")
    if not opening or end < opening.end():
        raise Malformed(f"It has no <{name}>...</{name}>.")
    return reply[opening.end() : end]


def text(reply: str, name: str) -> str:
    if content := tag(reply, name).strip():
        return content
    raise Malformed(f"Its <{name}> is empty.")


def fenced(reply: str, name: str) -> str:
    """A tag's code or JSON, without the indent or the Markdown fence that models put around it."""
    text(reply, name)
    content = textwrap.dedent(tag(reply, name)).strip()
    fence = re.fullmatch(r"```(?:\w*[ \t\r]*\n|json)?(.*?)\n?```", content, re.DOTALL)
    return fence[1] if fence else content


def consult(perform: Perform, request: AskModel, parse: Callable[[str], Parsed]) -> Parsed:
    """Ask, and ask once more if a changed request could help. A second fault fails the step."""
    try:
        return parse(perform(request).text)
    except Malformed as fault:
        note = f"Your last reply could not be used. {fault} Reply again, in the form asked for."
    except StepFailed as failed:
        if failed.error.code != "truncated":
            raise
        note = "Your last reply was cut off at the length limit. Reply again, far more briefly."
    try:
        return parse(perform(request.model_copy(update={"body": f"{request.body}\n\n{note}"})).text)
    except Malformed as fault:
        message = (
            f"The model's reply as {request.role} was unusable twice. {fault} Retry, or use a stronger model."
        )
        raise StepFailed("malformed", message) from None
