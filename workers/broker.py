"""Everything that goes through Redis. All of it is a hint: what is lost, Postgres makes good."""

import json
import logging
import os
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, get_args
from uuid import UUID

from celery import Celery, chain, group
from kombu.exceptions import OperationalError as BrokerError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from agents.kinds import KINDS
from agents.machine import Queue
from datamill.models.events import Event
from store.schedule import Dispatch

log = logging.getLogger(__name__)

EVENTS_CHANNEL = "datamill:events"
KEY_PREFIX = "datamill:"
PRIORITIES = [0, 3, 6, 9]  # `store/sql/release.sql` gives runs the first three.
READ_TASK = "datamill.read"
DRAW_TASK = "datamill.draw"
FILES_A_READ = 32
PICTURE_SECONDS = 3600
SOCKET_SECONDS = 3
TLS = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def task_name(queue: str) -> str:
    return f"datamill.{queue}"


def message_id(run_id: UUID, dispatch: int) -> str:
    return f"{run_id}:{dispatch}"


def _picture_key(workspace_id: UUID, sha256: str, page: int) -> str:
    return f"{KEY_PREFIX}picture:{workspace_id}:{sha256}:{page}"


def _celery(url: str) -> Celery:
    celery = Celery("datamill", set_as_current=True, fixups=[])
    # Celery lets these override its settings, and they would be another program's.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    celery.conf.update(
        broker_url=url.replace("unix://", "redis+socket://", 1),
        # Left alone, Kombu would check no certificate. Options in the URL go before these.
        broker_use_ssl=TLS if url.startswith("rediss:") else False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_pool_limit=16,
        broker_transport_options={
            "ack_emulation": False,  # Leases, not the broker, bring back a dead worker's runs.
            "global_keyprefix": KEY_PREFIX,
            "max_connections": 10_000,
            "max_retries": 0,
            "priority_steps": PRIORITIES,
            "sep": ":",
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_timeout": SOCKET_SECONDS,
        },
        task_ignore_result=True,
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=0,  # `workers.pools` holds back the next message instead.
        worker_redirect_stdouts=False,
    )
    celery.set_default()
    return celery


@contextmanager
def _as_hint() -> Iterator[None]:
    try:
        yield
    except (RedisError, BrokerError, OSError) as error:
        log.warning("Redis did not take a message, which Postgres will make up for: %s", error)


class Broker:
    def __init__(self, url: str) -> None:
        self.celery = _celery(url)
        self.redis = Redis.from_url(
            url,
            socket_timeout=SOCKET_SECONDS,
            socket_connect_timeout=SOCKET_SECONDS,
            retry=Retry(NoBackoff(), 1),
            max_connections=10_000,
        )

    def send(self, dispatches: Sequence[Dispatch]) -> None:
        """A chain for each run, and a group for the children of one parent."""
        with _as_hint():
            for parent_id, siblings in groupby(dispatches, key=lambda dispatch: dispatch.parent_id):
                chains = [self._chain(dispatch) for dispatch in siblings]
                for canvas in [group(chains, app=self.celery)] if parent_id else chains:
                    canvas.apply_async()

    def _chain(self, run: Dispatch) -> Any:
        kind = KINDS.get(run.kind)
        # A run that newer code has moved may be in a phase that this code does not know.
        queues = kind.queues_from(run.phase) if kind and run.phase in kind.phases else [run.queue]
        links = [
            self.celery.signature(
                task_name(queue),
                args=(str(run.id), dispatch),
                immutable=True,
                queue=queue,
                priority=run.priority,
                task_id=message_id(run.id, dispatch),
            )
            for dispatch, queue in enumerate([run.queue, *queues[1:]], run.dispatch)
        ]
        return chain(links, app=self.celery) if len(links) > 1 else links[0]

    def ask_to_read(self, file_ids: Sequence[UUID], priority: int = PRIORITIES[-1]) -> None:
        """Have files read ahead of need. A run reads for itself whatever is still unread."""
        with _as_hint():
            for start in range(0, len(file_ids), FILES_A_READ):
                some = [str(file_id) for file_id in file_ids[start : start + FILES_A_READ]]
                self.celery.send_task(READ_TASK, (some,), queue="compute", priority=priority)

    def hurry_reading(self, file_id: UUID) -> None:
        """Someone is waiting for this file's description, and may ask many times."""
        with _as_hint():
            if self.redis.set(f"{KEY_PREFIX}hurried:{file_id}", 1, nx=True, ex=5):
                self.ask_to_read([file_id], PRIORITIES[1])

    def picture(self, workspace_id: UUID, sha256: str, format: str, page: int) -> str | None:
        """The hash of a page's picture, empty if it cannot be drawn. None until a worker has drawn it."""
        key = _picture_key(workspace_id, sha256, page)
        if isinstance(drawn := self.redis.get(key), bytes):
            return drawn.decode()
        if self.redis.set(f"{key}:asked", 1, nx=True, ex=10):
            with _as_hint():
                self.celery.send_task(DRAW_TASK, (str(workspace_id), sha256, format, page), queue="compute")
        return None

    def offer_picture(self, workspace_id: UUID, sha256: str, page: int, drawn: str) -> None:
        with _as_hint():
            self.redis.set(_picture_key(workspace_id, sha256, page), drawn, ex=PICTURE_SECONDS)

    def publish(self, told: Iterable[tuple[UUID, Sequence[Event]]]) -> None:
        """One message, with a paragraph for each run: its id, then a line for each event."""
        paragraphs = [
            "\n".join([str(run_id), *(f"{each.seq} {each.type} {each.model_dump_json()}" for each in events)])
            for run_id, events in told
            if events
        ]
        if paragraphs:
            with _as_hint():
                self.redis.publish(EVENTS_CHANNEL, "\n\n".join(paragraphs))

    def waiting_messages(self) -> set[str]:
        """The ids of the runs' messages that no worker has taken. Raises RedisError."""
        with self.redis.pipeline() as snapshot:
            for queue in get_args(Queue):
                for priority in PRIORITIES[:-1]:
                    snapshot.lrange(
                        f"{KEY_PREFIX}{queue}:{priority}" if priority else KEY_PREFIX + queue, 0, -1
                    )
            return {json.loads(message)["headers"]["id"] for queue in snapshot.execute() for message in queue}
