"""The files that a script read, from what is stored of them. Nothing is read anew, so any process may ask."""

from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from documents.models import VERSION
from documents.rendering import member_path
from store import readings
from store.database import Connection
from store.files import Content
from store.readings import Key, Reading, Shelf
from workers.unpacking import CONTAINERS


def origins(contents: Sequence[Content], names: Collection[str]) -> list[Content]:
    """The contents that have these names, and the archives that hold a member with one."""
    wanted = set(names)
    return [content for content in contents if content.name in wanted or _holds(content, wanted)]


def readings_of(
    connection: Connection, workspace_id: UUID, contents: Sequence[Content], names: Collection[str]
) -> dict[str, Reading]:
    """By name. A file with no reading by the present readers is left out."""
    keys = {each.name: Key.of(each) for each in named(connection, workspace_id, contents, set(names))}
    found = Shelf(workspace_id, VERSION).find(connection, keys.values())
    return {name: found[key] for name, key in sorted(keys.items()) if key in found}


def named(
    connection: Connection, workspace_id: UUID, contents: Sequence[Content], names: set[str]
) -> Iterator[Content]:
    for content in contents:
        if content.name in names:
            yield content
        if _holds(content, names):
            members = readings.members_of(connection, workspace_id, content.sha256)
            inner = [member._replace(name=member_path(content.name, member.name)) for member in members]
            yield from named(connection, workspace_id, inner, names)


def _holds(content: Content, names: set[str]) -> bool:
    if Key.of(content).suffix not in CONTAINERS:
        return False
    folder = member_path(content.name, "x").removesuffix("x")
    return any(name.startswith(folder) for name in names)
