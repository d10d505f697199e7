"""The kinds of run that this code knows."""

from importlib import import_module
from typing import Any

from agents.analysis.loop import ANALYSIS
from agents.batch import BATCH, PARSE
from agents.extraction import loop as extraction
from agents.machine import Kind
from agents.replay import REPLAY
from agents.research import loop as research
from agents.script import SCRIPT
from agents.task.loop import TASK
from agents.tools.call import TOOL_CALL
from agents.tools.registry import registry
from agents.workflow import loop as workflow
from config.errors import SetupError

KINDS: dict[str, Kind[Any]] = {}


def register(*kinds: Kind[Any]) -> None:
    KINDS.update({kind.name: kind for kind in kinds})


def load_plugins(modules: list[str]) -> None:
    """Import the operator's modules, which call `register`, and their tools."""
    registry()
    for module in modules:
        try:
            import_module(module)
        except ImportError as error:
            raise SetupError(f"DATAMILL_PLUGINS names {module}, which cannot be imported: {error}") from None


register(ANALYSIS, SCRIPT, REPLAY, BATCH, PARSE, TASK, TOOL_CALL)
register(*research.KINDS, *workflow.KINDS, *extraction.KINDS)
