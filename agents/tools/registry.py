"""What a tool is, and the one registry of them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any, get_type_hints

from pydantic import BaseModel, ValidationError

from agents.effects import Perform
from agents.machine import Queue
from config.errors import SetupError
from datamill.models.base import faults
from datamill.models.tasks import ToolInfo

ENTRY_POINTS = "datamill.tools"

Function = Callable[[Any, Perform], Any]


class BadArguments(Exception):
    """The caller is at fault and the tool is not, so this is never retried and opens no breaker."""


@dataclass(frozen=True, kw_only=True)
class Tool:
    """`cost_usd` is charged for each call. With a `kind`, a call is such a run, and it is an estimate."""

    name: str
    description: str
    scope: str
    arguments: type[BaseModel]
    result: type[BaseModel]
    function: Function | None = None
    kind: str | None = None
    timeout_seconds: float = 60
    idempotent: bool = False
    needs_approval: bool = False
    cost_usd: float = 0
    queue: Queue = "compute"
    has_breaker: bool = True

    def parse(self, arguments: dict[str, Any]) -> BaseModel:
        try:
            return self.arguments.model_validate(arguments, extra="forbid")
        except ValidationError as error:
            raise BadArguments(f"The arguments do not fit {self.name}. {faults(error)}") from None

    @property
    def info(self) -> ToolInfo:
        schemas = {"arguments": self.arguments.model_json_schema(), "result": self.result.model_json_schema()}
        return ToolInfo(**vars(self) | schemas)


def tool(*, scope: str, **options: Any) -> Callable[[Function], Tool]:
    """Makes a tool of `def name(arguments: Model, perform) -> Model`. A model reads its docstring."""

    def declare(function: Function) -> Tool:
        hints, name = get_type_hints(function), function.__name__
        models = {role: hints.get(key) for role, key in (("arguments", "arguments"), ("result", "return"))}
        if not all(inspect.isclass(each) and issubclass(each, BaseModel) for each in models.values()):
            raise TypeError(f"Annotate the `arguments` and the result of {name} with pydantic models.")
        described: dict[str, Any] = {
            "name": name,
            "description": inspect.getdoc(function) or name,
            "scope": scope,
        }
        described |= models | options
        return Tool(**described, function=function)

    return declare


@cache
def registry() -> dict[str, Tool]:
    from agents.tools.builtin import TOOLS

    tools = {each.name: each for each in TOOLS}
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            added = entry.load()
        except Exception as error:
            raise SetupError(
                f"The tool {entry.value} cannot be loaded: {error}. Mend or uninstall it."
            ) from error
        if not isinstance(added, Tool) or added.name in tools:
            raise SetupError(
                f"{entry.value} must be made with @tool, and have a name that no other tool has."
            )
        tools[added.name] = added
    return tools
