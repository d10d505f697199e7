"""A workspace's memories."""

from uuid import UUID

from app.context import transaction, user_id
from app.routing import InWorkspace, route
from datamill.models.base import Page
from datamill.models.memories import Memory, MemoryKind, SaveFact
from store import accounts, memories
from store.memories import NewMemory


class MemoriesQuery(InWorkspace):
    kind: MemoryKind | None = None


@route("POST", "/api/memories")
def save_fact(body: SaveFact) -> Memory:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), body.workspace_id)
        saved = memories.add(connection, workspace.id, NewMemory("fact", body.text))
        assert saved, "a fact needs no file"
        return saved


@route("GET", "/api/memories")
def list_memories(query: MemoriesQuery) -> Page[Memory]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return memories.list_memories(connection, workspace.id, query.window, query.kind)


@route("DELETE", "/api/memories/<uuid:memory_id>", 204)
def delete_memory(memory_id: UUID) -> None:
    with transaction() as connection:
        memories.delete_memory(connection, memory_id)
