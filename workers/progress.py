"""Tells of each running batch's progress, about once a second however fast its files end."""

import time
from collections import deque
from dataclasses import dataclass, field
from uuid import UUID

from datamill.models.batches import BatchProgress, Counts
from store import items, schedule, steering
from workers.services import Services

SECONDS_BETWEEN = 1
SAMPLES_IN_RATE = 30


@dataclass
class Watched:
    told: Counts | None = None
    samples: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=SAMPLES_IN_RATE))

    def progress(self, counts: Counts, cost_usd: float) -> BatchProgress:
        self.samples.append((time.monotonic(), counts.done - counts.reused))
        (began, before), (now, done) = self.samples[0], self.samples[-1]
        rate = (done - before) / (now - began) if done > before else None
        left = rate and round((counts.total - counts.done) / rate, 1)
        return BatchProgress(
            **dict(counts), cost_usd=cost_usd, files_per_second=rate and round(rate, 3), seconds_left=left
        )


class Progress:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._watched: dict[UUID, Watched] = {}
        self._due = 0.0

    def tell(self) -> None:
        if (started := time.monotonic()) < self._due:
            return
        call = self._services.database.call
        costs = call(schedule.running_parents, "batch")
        self._watched = {run_id: self._watched.get(run_id, Watched()) for run_id in costs}
        for run_id, watched in self._watched.items():
            if (counts := call(items.count_items, run_id)) != watched.told:
                watched.told = counts
                if event := call(
                    steering.tell_while_waiting, run_id, watched.progress(counts, costs[run_id])
                ):
                    self._services.broker.publish([(run_id, [event])])
        # Counting a very large batch must not take up the sweeper.
        self._due = started + max(SECONDS_BETWEEN, 20 * (time.monotonic() - started))
