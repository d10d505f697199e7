"""A plan as a graph: whether it can be run, and how one node's result reaches another."""

import json
from collections.abc import Callable, Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from jsonpointer import JsonPointerException, resolve_pointer
from pydantic import TypeAdapter, ValidationError

from agents.roles import Malformed, fenced
from agents.tools.registry import BadArguments
from datamill.models.base import faults
from datamill.models.tasks import Node

MOST_NODES = 20
REFERENCE = "$from"
NODES = TypeAdapter(list[Node])


def parse(reply: str, taken: Collection[str], succeeded: Collection[str]) -> list[Node]:
    """A node may come after those of earlier plans that have `succeeded`."""
    try:
        nodes = NODES.validate_json(fenced(reply, "plan"))
    except ValidationError as error:
        raise Malformed(f"Its <plan> is not a JSON list of nodes: {faults(error)}.") from None
    if len(nodes) > MOST_NODES:
        raise Malformed(f"A plan may have {MOST_NODES} nodes.")
    ids = [node.id for node in nodes]
    for node in nodes:
        node.after = list(dict.fromkeys([*node.after, *_referred(node.arguments)]))
        if node.id in taken or ids.count(node.id) > 1:
            raise Malformed(f"The id {node.id} is taken. Give each node a new one.")
        if (node.tool is None) == (node.task is None) or (node.task and node.arguments):
            raise Malformed(f"The node {node.id} must have either `tool` with `arguments`, or `task`.")
        if unknown := set(node.after).difference(ids, succeeded):
            raise Malformed(
                f"The node {node.id} needs {min(unknown)}, which is not planned and has no result."
            )
    try:
        TopologicalSorter({node.id: node.after for node in nodes}).prepare()
    except CycleError as cycle:
        raise Malformed(f"These nodes wait for each other: {', '.join(cycle.args[1])}.") from None
    return nodes


def resolved(value: Any, result_of: Callable[[str], Any]) -> Any:
    """Each `{"$from": "node/pointer"}` gives way to a whole value, so no result is ever spliced into code."""
    if reference := _reference(value):
        node_id, slash, pointer = reference.partition("/")
        try:
            return resolve_pointer(result_of(node_id), slash + pointer)
        except JsonPointerException:
            raise BadArguments(
                f"The result of {node_id} has nothing at {json.dumps(slash + pointer)}."
            ) from None
    if isinstance(value, dict):
        return {name: resolved(each, result_of) for name, each in value.items()}
    return [resolved(each, result_of) for each in value] if isinstance(value, list) else value


def _reference(value: Any) -> str | None:
    return str(value[REFERENCE]) if isinstance(value, dict) and value.keys() == {REFERENCE} else None


def _referred(value: Any) -> Iterator[str]:
    if reference := _reference(value):
        yield reference.partition("/")[0]
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _referred(each)
