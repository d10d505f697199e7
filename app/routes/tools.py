"""The tools that tasks may use."""

from agents.tools.registry import registry
from app.routing import route
from datamill.models.base import Page
from datamill.models.tasks import ToolInfo


@route("GET", "/api/tools")
def list_tools() -> Page[ToolInfo]:
    return Page[ToolInfo](items=[tool.info for tool in registry().values()])
