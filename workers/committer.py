"""Commits changes and tells of them. Under load, the changes of many runs go in one statement."""

import queue
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from uuid import UUID

from store import commits, schedule
from store.commits import Change, Committed
from store.database import WorkerDatabase
from workers.broker import Broker

LARGEST_GROUP = 200
GATHERING_SECONDS = 0.005

Job = tuple[Change, Future[Committed | None]]


class Committer:
    def __init__(self, database: WorkerDatabase, broker: Broker) -> None:
        self._database, self._broker = database, broker
        self._jobs: queue.Queue[Job] = queue.Queue()
        threading.Thread(target=self._serve, name="committer", daemon=True).start()

    def commit(self, change: Change) -> Committed | None:
        """None when the change is stale, because the run has moved on without this worker."""
        answer: Future[Committed | None] = Future()
        self._jobs.put((change, answer))
        return answer.result()

    def commit_all(self, changes: Sequence[Change]) -> dict[UUID, Committed]:
        committed = self._database.call(commits.commit, changes)
        self._broker.publish((run_id, each.events) for run_id, each in committed.items())
        freed = [change.id for change in changes if change.schedule not in ("leased", "sent")]
        if users := {committed[run_id].user_id for run_id in freed if run_id in committed}:
            self._broker.send(self._database.call(schedule.release, users))
        return committed

    def _serve(self) -> None:
        busy = False
        while True:
            group = [self._jobs.get()]
            if busy:  # A lone run is never made to wait for company.
                time.sleep(GATHERING_SECONDS)
            while len(group) < LARGEST_GROUP and not self._jobs.empty():
                group.append(self._jobs.get())
            busy = len(group) > 2
            self._settle(group)

    def _settle(self, group: list[Job]) -> None:
        # A worker that was frozen may bring a stale change for a run that it has since claimed again.
        latest = {change.id: change for change, _ in sorted(group, key=lambda job: job[0].fence)}
        try:
            committed = self.commit_all(list(latest.values()))
        except Exception as error:
            if len(group) == 1:
                group[0][1].set_exception(error)
            else:  # One bad change must not fail its group.
                for job in group:
                    self._settle([job])
            return
        for change, answer in group:
            answer.set_result(committed.get(change.id) if latest[change.id] is change else None)
