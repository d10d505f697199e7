"""What the benchmarks of the whole service share."""

import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.kit.stack import Service, running_service


@contextmanager
def own_service(**settings: object) -> Iterator[Service]:
    """The real stack in a new home, with the scripted model server."""
    with tempfile.TemporaryDirectory() as home, running_service(Path(home), **settings) as service:
        yield service


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def spread(values: list[float], digits: int = 1) -> str:
    middle, least, most = (f"{pick(values):,.{digits}f}" for pick in (statistics.median, min, max))
    return f"{middle} ({least}–{most})"


def megabytes(service: Service, name: str) -> float:
    """Resident memory of the process that does the work: for `web`, gunicorn's worker."""
    process = psutil.Process(service.stack.processes[name].pid)
    return (process.children()[0] if name == "web" else process).memory_info().rss / 1e6


@contextmanager
def peak_megabytes(service: Service) -> Iterator[dict[str, float]]:
    """By the name of each of the stack's processes."""
    peaks, ended = dict.fromkeys(service.stack.processes, 0.0), threading.Event()

    def watch() -> None:
        while True:
            peaks.update({name: max(peak, megabytes(service, name)) for name, peak in peaks.items()})
            if ended.wait(0.5):
                return

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()
