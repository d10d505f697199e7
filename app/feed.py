"""A run's events for each subscriber: the stored ones, then live ones from the one Redis subscription."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from redis import Redis

from datamill.models.events import RunFinished
from store import accounts, journal
from store.database import WebDatabase
from store.errors import NotFound
from workers.background import every
from workers.broker import EVENTS_CHANNEL

# A slow reader holds no more than these: what overflows is read again from Postgres when its turn comes.
INBOX_EVENTS = 64
STORED_AT_ONCE = 64
CHECK_SECONDS = 2
IDLE_SECONDS = 15


class Line(NamedTuple):
    seq: int
    type: str
    json: str


Lines = tuple[Line, ...]
Shortcut = Callable[[Lines], bool]


@dataclass(eq=False)
class Subscriber:
    user_id: UUID
    run_id: UUID
    cursor: int
    shortcut: Shortcut | None
    behind: bool = True
    asleep: bool = False
    ended: bool = False
    inbox: deque[Line] = field(default_factory=lambda: deque(maxlen=INBOX_EVENTS))
    woken: threading.Event = field(default_factory=threading.Event)

    def take(self, lines: Lines) -> None:
        """To wake each of thousands of subscribers takes several times as long as to write to them."""
        if self.asleep and lines[0].seq == self.cursor + 1 and self.shortcut and self.shortcut(lines):
            self.cursor, self.ended = lines[-1].seq, lines[-1].type == RunFinished.type
            if self.ended:
                self.wake()
        else:
            self.inbox.extend(lines)
            self.wake()

    def wake(self) -> None:
        self.asleep = False
        self.woken.set()

    def sleep(self) -> bool:
        """False if nothing woke it."""
        self.woken.clear()
        self.asleep = True
        try:
            return self.woken.wait(IDLE_SECONDS)
        finally:
            self.asleep = False


class Feed:
    def __init__(self, database: WebDatabase, redis: Redis) -> None:
        self._database, self._redis = database, redis
        self._subscribers: dict[str, set[Subscriber]] = {}

    def start(self) -> None:
        every(0.5, self._listen)
        every(CHECK_SECONDS, self._check_silences)

    def follow(
        self, user_id: UUID, run_id: UUID, after: int, shortcut: Shortcut | None = None
    ) -> Generator[Line | None, None, None]:
        """Each event once and in order, until the run has ended. None marks a while without any.

        Events that `shortcut` accepts, which it must do without blocking, are not yielded.
        """
        me, name = Subscriber(user_id, run_id, after, shortcut), str(run_id)
        self._subscribers.setdefault(name, set()).add(me)
        try:
            while not (yield from self._stored(me) if me.behind else self._live(me)):
                pass
        finally:
            self._subscribers[name].discard(me)
            if not self._subscribers[name]:
                del self._subscribers[name]

    def _stored(self, me: Subscriber) -> Generator[Line, None, bool]:
        me.behind = False
        with self._database.acting_as(me.user_id) as connection:
            if not accounts.is_enabled(connection, me.user_id):
                raise NotFound("run")
            events = journal.list_events(connection, me.run_id, me.cursor, STORED_AT_ONCE)
            position = journal.position(connection, me.run_id)
        for event in events:
            yield Line(event.seq, event.type, event.model_dump_json())
            me.cursor = event.seq
        me.behind |= me.cursor < position.last_seq
        return position.ended and me.cursor >= position.last_seq

    def _live(self, me: Subscriber) -> Generator[Line | None, None, bool]:
        while me.inbox:
            line = me.inbox.popleft()
            if line.seq > me.cursor + 1:
                me.behind = True
                return False
            if line.seq > me.cursor:
                yield line
                me.cursor = line.seq
                if line.type == RunFinished.type:
                    return True
        if not (me.behind or me.sleep()):
            yield None
        return me.ended

    def _listen(self) -> None:
        with self._redis.pubsub(ignore_subscribe_messages=True) as subscription:
            subscription.subscribe(EVENTS_CHANNEL)
            while True:
                if message := subscription.get_message(timeout=IDLE_SECONDS):
                    for paragraph in message["data"].split(b"\n\n"):
                        self._deliver(paragraph)
                else:
                    subscription.ping()

    def _deliver(self, paragraph: bytes) -> None:
        name, _, rest = paragraph.partition(b"\n")
        if subscribers := self._subscribers.get(name.decode()):
            parts = (line.split(" ", 2) for line in rest.decode().split("\n"))
            lines = tuple(Line(int(seq), kind, json) for seq, kind, json in parts)
            for subscriber in subscribers:
                subscriber.take(lines)

    def _check_silences(self) -> None:
        """A commit may never have been published. One query for each user finds all who missed one."""
        by_user = defaultdict(list)
        for subscribers in self._subscribers.values():
            for subscriber in subscribers:
                by_user[subscriber.user_id].append(subscriber)
        for user_id, waiting in by_user.items():
            with self._database.acting_as(user_id) as connection:
                run_ids = (
                    {each.run_id for each in waiting} if accounts.is_enabled(connection, user_id) else ()
                )
                positions = journal.positions(connection, run_ids)
            for subscriber in waiting:
                position = positions.get(subscriber.run_id)
                if not position or position.ended or position.last_seq > subscriber.cursor:
                    subscriber.behind = True
                    subscriber.wake()
