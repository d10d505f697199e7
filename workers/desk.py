"""Where a user's requests meet the engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from config.settings import Settings
from datamill.models.events import Event
from store import schedule
from store.database import Connection, WebDatabase
from workers.broker import Broker


@dataclass
class Desk:
    settings: Settings
    database: WebDatabase
    broker: Broker
    user_id: UUID
    told: list[tuple[UUID, list[Event]]] = field(default_factory=list)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Once it has committed, publishes what was `told` and sends the runs that have room."""
        with self.database.acting_as(self.user_id) as connection:
            yield connection
            released = schedule.release(connection, [self.user_id])
        self.broker.publish(self.told)
        self.told.clear()
        self.broker.send(released)
