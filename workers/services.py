"""What a worker process has one of. Each queue's workers make only the ones that its steps use."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import IO, TYPE_CHECKING
from uuid import UUID

from config.settings import Settings
from llm.breaker import Breaker
from llm.embeddings import DEFAULT_MODEL, Embedder
from llm.shared import SharedState
from sandbox import Sandbox
from store import blobs, files
from store.blobs import Blob, open_blobs
from store.database import WorkerDatabase
from store.leases import Claimed
from workers.broker import Broker
from workers.committer import Committer
from workers.keeper import Keeper

if TYPE_CHECKING:
    from llm.gateway import Gateway


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = WorkerDatabase(settings.required("database_url"))
        self.broker = Broker(settings.required("redis_url"))
        self.blobs = open_blobs(settings)
        self.committer = Committer(self.database, self.broker)
        self.keeper = Keeper(self.database, settings.lease_seconds)
        self.sandbox = Sandbox(settings.home / "scratch", packages=["documents"])
        self.embedder = Embedder(settings.embedding_model or DEFAULT_MODEL, settings.home / "models")

    @cached_property
    def gateway(self) -> "Gateway":
        from llm.gateway import Gateway

        return Gateway(self.settings, self.broker.redis)

    @cached_property
    def breaker(self) -> Breaker:
        return Breaker(SharedState(self.broker.redis))

    def keep(self, workspace_id: UUID, sources: Iterable[IO[bytes]]) -> list[Blob]:
        """Store each source as a blob, and close it."""
        with ExitStack() as cleanup:
            drafts = []
            for source in sources:
                with source:
                    drafts.append(cleanup.enter_context(self.blobs.drafted(source)))
            if drafts:
                self.database.call(blobs.register, workspace_id, [draft.blob for draft in drafts])
                self.blobs.place(workspace_id, drafts)
            return [draft.blob for draft in drafts]

    def keep_for(self, run: Claimed, sources: Iterable[IO[bytes]]) -> list[Blob]:
        """Store blobs that last as long as the run does."""
        if kept := self.keep(run.workspace_id, sources):
            self.database.call(files.attach_blobs, run.workspace_id, run.id, [blob.sha256 for blob in kept])
        return kept
