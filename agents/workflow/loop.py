from typing import Any

from agents.machine import Kind

KINDS: list[Kind[Any]] = []
