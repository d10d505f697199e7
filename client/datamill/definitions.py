"""Reading a workflow's definition from a JSON or YAML file."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from datamill.errors import DatamillError
from datamill.models.workflows import Definition


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _check_once(str(key.value) for key, _ in node.value)
        return super().construct_mapping(node, deep)


def read_definition(path: Path) -> Definition:
    """A name that ends in .json is JSON, and any other is YAML."""
    try:
        with path.open("rb") as file:
            is_json = path.suffix.lower() == ".json"
            given = json.load(file, object_pairs_hook=_mapping) if is_json else yaml.load(file, _Loader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise DatamillError(f"{path} is not a definition in JSON or YAML: {error}") from None
    if not isinstance(given, dict):
        raise DatamillError(f"{path} is not a definition, which has the keys `pattern` and `steps`.")
    return Definition.model_validate(given)


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _check_once(key for key, _ in pairs)
    return dict(pairs)


def _check_once(keys: Iterable[str]) -> None:
    """Both parsers would keep the last of two equal keys, and ignore the first."""
    for key, count in Counter(keys).items():
        if count > 1:
            raise ValueError(f"the key {key!r} is given {count} times in one place. Keep one.")
