"""Things that go wrong. Each leaves the service broken, or mends it; `Service.heal` does the rest."""

import signal
import time
from contextlib import suppress

from store.schedule import Dispatch
from tests.kit.kinds import CRASH_BEFORE_PUBLISH
from tests.kit.waiting import until


def _worker(service, random, queue):
    return random.choice([child for name, child in service.stack.processes.items() if name.startswith(queue)])


def kill_think(service, random):
    _worker(service, random, "think").kill()


def kill_compute(service, random):
    _worker(service, random, "compute").kill()


def kill_web(service, random):
    service.stack.processes["web"].kill()


def kill_everything(service, random):
    for child in [
        *service.stack.processes.values(),
        *(each.child for each in service.stack.servers.values()),
    ]:
        child.kill()


def terminate_worker(service, random):
    _worker(service, random, random.choice(["think", "compute"])).stop(60)


def freeze_worker(service, random):
    worker = _worker(service, random, random.choice(["think", "compute"]))
    worker.signal(signal.SIGSTOP)
    time.sleep(float(service.stack.environment["DATAMILL_LEASE_SECONDS"]) + 3)
    worker.signal(signal.SIGCONT)


def flush_redis(service, random):
    service.redis.flushall()


def restart_redis(service, random):
    service.stack.servers["redis"].child.kill()


def restart_postgres(service, random):
    child = service.stack.servers["postgres"].child
    random.choice([child.kill, child.stop])()


def crash_before_publish(service, random):
    (mark := service.home / CRASH_BEFORE_PUBLISH).touch()
    with suppress(AssertionError):  # No run was left to commit anything.
        until(lambda: not mark.exists(), 5)
    mark.unlink(missing_ok=True)


def duplicate_messages(service, random):
    in_flight = f"SELECT {', '.join(Dispatch._fields)} FROM runs WHERE schedule IN ('sent', 'leased')"
    current = [Dispatch(*row) for row in service.sql(in_flight)]
    service.broker.send([*current, *current, *(run._replace(dispatch=run.dispatch - 1) for run in current)])


FAULTS = [
    *(kill_think, kill_compute, kill_web, kill_everything, terminate_worker, freeze_worker),
    *(flush_redis, restart_redis, restart_postgres, crash_before_publish, duplicate_messages),
]
