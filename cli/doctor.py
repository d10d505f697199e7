"""Checks of the servers, the sandbox, the storage and the model. Each fault says how to mend it."""

import io
import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import get_args

from redis import Redis, RedisError

from agents.machine import Queue
from cli.connection import database_url, running_at
from cli.embedded import servers
from config.errors import SetupError
from config.settings import Settings
from llm.errors import ModelError, RetryLater
from llm.gateway import Gateway
from llm.messages import Prompt
from sandbox import Sandbox, SandboxUnavailable
from sandbox.support import problem
from store import schedule
from store.blobs import open_blobs
from store.database import WorkerDatabase
from store.errors import StorageDown
from store.ids import new_id

LEAST_FREE_BYTES = 1 << 30


def postgres(settings: Settings) -> str:
    with database_url(settings):
        return "It answers, its tables are current, and its role is bound by row-level security."


def redis(settings: Settings) -> str:
    if not (settings.redis_url or running_at(settings.home)):
        return "The embedded one starts with `datamill up`."
    try:
        _redis(settings).ping()
    except RedisError as error:
        raise SetupError(f"It does not answer. Check REDIS_URL. {error}") from None
    return "It answers."


def workers(settings: Settings) -> str:
    if not (settings.database_url or running_at(settings.home)):
        return "They start with `datamill up`."
    with database_url(settings) as url, closing(WorkerDatabase(url)) as database:
        slots = database.call(schedule.live_slots)
    if missing := [queue for queue in get_args(Queue) if queue not in slots]:
        raise SetupError(f"None serves `{missing[0]}`. Start one with `datamill worker {missing[0]}`.")
    return ", ".join(f"{count} {queue} slot(s)" for queue, count in sorted(slots.items())) + "."


def sandbox(settings: Settings) -> str:
    if unsupported := problem():
        raise SetupError(unsupported)
    try:
        with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder), packages=["documents"]):
            return "It passed its self-test."
    except SandboxUnavailable as error:
        raise SetupError(str(error)) from None


def storage(settings: Settings) -> str:
    nobody = new_id()
    try:
        blobs = open_blobs(settings)
        with blobs.drafted(io.BytesIO(b"doctor")) as draft:
            blobs.place(nobody, [draft])
        if settings.blob_url:  # So that it is read from the store, and not from the cache.
            blobs.path(nobody, draft.blob.sha256).unlink()
        blobs.path(nobody, draft.blob.sha256).read_bytes()
        blobs.remove_workspace(nobody)
    except StorageDown as error:
        advice = "Check DATAMILL_BLOB_URL, AWS_ENDPOINT_URL and the AWS keys, and that the bucket exists."
        raise SetupError(f"{error.__cause__ or error}. {advice}") from None
    except OSError as error:
        raise SetupError(f"{error}. Set DATAMILL_HOME to a folder that this user can write.") from None
    if (free := shutil.disk_usage(settings.home).free) < LEAST_FREE_BYTES:
        raise SetupError(f"Only {free >> 20:,} MB are free in {settings.home}. Make room.")
    return f"A blob was written, read and deleted. {free >> 30:,} GB are free in {settings.home}."


def model(settings: Settings) -> str:
    if fault := settings.model_problem():
        raise SetupError(fault)
    prompt = Prompt(system="Be brief.", prefix="", body="Say OK.", max_tokens=1000)
    try:
        reply = Gateway(settings, _redis(settings)).complete(settings.model_for("standard"), prompt)
    except (ModelError, RetryLater) as error:
        raise SetupError(str(error)) from None
    return f"{reply.model} answered, for ${reply.usage.cost_usd:.5f}."


def _redis(settings: Settings) -> Redis:
    return Redis.from_url(settings.redis_url or servers.Redis(settings.home).url, socket_connect_timeout=3)


CHECKS: list[Callable[[Settings], str]] = [postgres, redis, workers, sandbox, storage, model]
