"""A worker process: Celery's consumer for one queue, with the keeper and the sweeper beside it."""

import gc
import socket
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any
from uuid import UUID

import gevent
from celery import signals
from celery.exceptions import SecurityWarning, WorkerShutdown

from agents.kinds import load_plugins
from agents.machine import Queue
from config.errors import SetupError
from config.settings import Settings
from config.tracing import start_tracing
from sandbox import SandboxUnavailable
from store import readings, schedule
from store.blobs import TRIM_SECONDS
from store.database import OperationalError
from store.ids import new_id
from workers.background import every
from workers.broker import DRAW_TASK, READ_TASK, task_name
from workers.drawing import draw_for_viewer
from workers.pools import ComputePool, ThinkPool
from workers.reading import HAS_OCR
from workers.runner import Runner
from workers.services import Services
from workers.sweeper import Sweeper
from workers.tidying import TIDY_SECONDS, tidy
from workers.unpacking import read_uploads
from workers.webhooks import Sender

TICK_SECONDS = 0.4


@contextmanager
def prepared(settings: Settings, queue: Queue) -> Iterator[Runner]:
    """A runner whose leases are kept. A `think` process must have been patched by gevent."""
    load_plugins(settings.plugins)
    start_tracing(queue)
    services = Services(settings)
    services.database.check()
    with ExitStack() as running:
        if queue == "compute":
            try:
                running.enter_context(services.sandbox)
            except SandboxUnavailable as unavailable:
                raise SetupError(f"This worker will run no code. {unavailable}") from None
            if HAS_OCR:  # Scans that were uploaded before it was installed can now be read.
                services.database.call(readings.forget_wanting_ocr)
        else:
            _ = services.gateway  # Importing a provider's SDK in mid-step would hold up every lease.
        running.enter_context(every(TICK_SECONDS, services.keeper.tick))
        yield Runner(services, queue)


def run_worker(settings: Settings, queue: Queue, slots: int) -> int:
    """Work until SIGTERM or Ctrl-C; then finish the steps in hand, and pass their runs on."""
    with prepared(settings, queue) as runner, _membership(runner.services, queue, slots):
        _register_tasks(runner, queue)
        signals.worker_shutting_down.connect(partial(_stop, runner, queue, gevent.getcurrent()), weak=False)
        warnings.simplefilter("ignore", SecurityWarning)  # About root and pickle; messages here are JSON.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        worker = runner.services.broker.celery.Worker(
            hostname=f"{queue}@{socket.gethostname()}",
            queues=[queue],
            pool_cls=ThinkPool if queue == "think" else ComputePool,
            concurrency=slots,
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        # Hundreds of steps in hand hold many young objects, which the collector would walk again and again.
        gc.freeze()
        gc.set_threshold(50_000)
        worker.start()
        return int(worker.exitcode or 0)


def _stop(runner: Runner, queue: Queue, consumer: Any, **_: Any) -> None:
    if queue == "think" and not runner.stopping:
        # Under gevent, Celery goes on taking messages for up to four seconds after the signal.
        gevent.get_hub().loop.run_callback_threadsafe(consumer.throw, WorkerShutdown(0))
    runner.stopping = True


def _register_tasks(runner: Runner, queue: Queue) -> None:
    def take_message(task: Any, run_id: str, dispatch: int) -> None:
        ahead = [link["options"]["queue"] for link in reversed(task.request.chain or [])]
        if not runner.take_message(UUID(run_id), dispatch, ahead):
            task.request.chain = None

    def read(file_ids: list[str]) -> None:
        read_uploads(runner.services, [UUID(file_id) for file_id in file_ids], lambda: runner.stopping)

    def draw(*page: Any) -> None:
        draw_for_viewer(runner.services, *page)

    celery = runner.services.broker.celery
    celery.task(name=task_name(queue), bind=True)(take_message)
    celery.task(name=READ_TASK)(read)
    celery.task(name=DRAW_TASK)(draw)


@contextmanager
def _membership(services: Services, queue: Queue, slots: int) -> Iterator[None]:
    """Count this worker's slots into the windows, and sweep while it is the oldest alive."""
    worker_id, sweeper, oldest = new_id(), Sweeper(services), False

    def beat() -> None:
        nonlocal oldest
        oldest = services.database.call(schedule.heartbeat, worker_id, queue, slots)

    beat()
    try:
        with (
            every(1, beat),
            every(TICK_SECONDS, lambda: sweeper.sweep() if oldest else None),
            every(TIDY_SECONDS, lambda: tidy(services) if oldest else None),
            every(TRIM_SECONDS, services.blobs.trim),
            every(TICK_SECONDS, Sender(services).send_due) if queue == "think" else nullcontext(),
        ):
            yield
    finally:
        with suppress(OperationalError), services.database.transaction() as transaction:
            schedule.retire(transaction, worker_id)
