"""The client: one method for each thing that the API does."""

import os
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self
from uuid import UUID

from datamill.errors import DatamillError
from datamill.models.accounts import ApiKey, Named, NewApiKey, Workspace
from datamill.models.base import Page
from datamill.models.batches import BatchRequest, Item, ItemStatus, Review
from datamill.models.evaluations import Evaluation, SaveEvaluation, Score, Summary, Trace
from datamill.models.events import Event, RunFinished, RunNeedsHuman, RunPaused
from datamill.models.files import File, FileDescription, Rows, TextPage
from datamill.models.memories import Memory, MemoryKind, SaveFact
from datamill.models.recipes import Repair
from datamill.models.research import ResearchRequest
from datamill.models.results import Artifact
from datamill.models.runs import (
    AnalysisRequest,
    Budget,
    Decision,
    Fork,
    Replay,
    Run,
    RunRequest,
    RunSummary,
    ScriptRequest,
    Status,
    Step,
)
from datamill.models.tasks import TaskRequest, ToolInfo
from datamill.models.webhooks import AddWebhook, Delivery, NewWebhook, Webhook
from datamill.models.workflows import StepResult, WorkflowRequest
from datamill.outputs import step_results
from datamill.paths import StrPath, named_files
from datamill.saved import EVALUATIONS, Saved, loaded
from datamill.transport import Transport
from datamill.uploading import upload

Id = UUID | str

RESTING_EVENTS = (RunFinished.type, RunNeedsHuman.type, RunPaused.type)


class Client:
    """`url` and `token` default to DATAMILL_URL and DATAMILL_TOKEN.

    Once the server has answered, the client waits up to `patience` seconds for it to restart.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        workspace_id: Id | None = None,
        patience: float = 60,
    ) -> None:
        url, token = url or os.environ.get("DATAMILL_URL"), token or os.environ.get("DATAMILL_TOKEN")
        if not url or not token:
            raise DatamillError(
                "Set DATAMILL_URL and DATAMILL_TOKEN. `datamill token` prints a local server's key."
            )
        self.workspace_id = UUID(str(workspace_id)) if workspace_id else None
        self._transport = Transport(url, token.strip(), patience)

    @property
    def saved(self) -> Saved:
        """The workspace's workflow definitions, profiles, recipes and evaluations."""
        return Saved(self._transport, self.workspace_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.http.close()

    # Files

    def upload(
        self, *paths: StrPath, progress: Callable[[int], object] = lambda _: None, resume: bool = False
    ) -> list[File]:
        """Upload files and folders. `progress` is told of each further number of bytes done.

        With `resume`, what the workspace already holds is not sent again.
        """
        return self.upload_as(named_files(paths), progress, resume)

    def upload_as(
        self,
        files: Mapping[str, Path],
        progress: Callable[[int], object] = lambda _: None,
        resume: bool = False,
    ) -> list[File]:
        """Upload each path under the name that it is mapped from."""
        return upload(self._transport, self._here, files, self.files() if resume else [], progress)

    def files(self, search: str | None = None) -> Iterator[File]:
        """Each word of `search` must be in the name."""
        return self._transport.each(Page[File], "/api/files", self._here | {"limit": 1000, "search": search})

    def delete_file(self, file_id: Id) -> None:
        self._transport.send("DELETE", _file(file_id))

    def describe(self, file_id: Id) -> FileDescription:
        """Waits until the file has been read."""
        pause = 0.01
        while not (
            description := self._transport.call(FileDescription, "GET", f"{_file(file_id)}/description")
        ).ready:
            time.sleep(pause := min(1.3 * pause, 1))
        return description

    def pages(self, file_id: Id, words: bool = False) -> Iterator[TextPage]:
        self.describe(file_id)
        return self._transport.each(Page[TextPage], f"{_file(file_id)}/pages", {"words": words})

    def rows(self, file_id: Id, table: int = 0, offset: int = 0, limit: int = 1000) -> Rows:
        self.describe(file_id)
        return self._transport.call(
            Rows, "GET", f"{_file(file_id)}/tables/{table}", params={"cursor": offset, "limit": limit}
        )

    # Starting runs

    def ask(self, question: str, files: Iterable[File | Id] | None = None, **options: Any) -> Run:
        """Start an analysis, over the workspace's files unless some are given. See `AnalysisRequest`."""
        return self.submit(AnalysisRequest(question=question, file_ids=_ids(files), **options))

    def script(self, code: str, files: Iterable[File | Id] | None = None, **options: Any) -> Run:
        return self.submit(ScriptRequest(code=code, file_ids=_ids(files), **options))

    def research(self, question: str, files: Iterable[File | Id] | None = None, **options: Any) -> Run:
        """Start a report from parallel sub-questions. See `ResearchRequest`."""
        return self.submit(ResearchRequest(question=question, file_ids=_ids(files), **options))

    def task(
        self, objective: str, criteria: list[str], files: Iterable[File | Id] | None = None, **options: Any
    ) -> Run:
        """Start a task, which has only the tools of its `scopes`. See `TaskRequest`."""
        return self.submit(
            TaskRequest(objective=objective, criteria=criteria, file_ids=_ids(files), **options)
        )

    def recipe(self, name: str, files: Iterable[File | Id] | None = None, **options: Any) -> Run:
        """Run a saved recipe, with no model."""
        return self.submit(ScriptRequest(recipe=name, file_ids=_ids(files), **options))

    def repair(self, run_id: Id, **options: Any) -> Run:
        """Start an analysis that adapts a recipe to the files that it did not fit."""
        return self._transport.call(Run, "POST", f"{_run(run_id)}/repair", Repair(**options))

    def workflow(self, definition: Any, files: Iterable[File | Id] | None = None, **options: Any) -> Run:
        """Start from a definition, the Path of its file, or a saved one's name. See `WorkflowRequest`."""
        return self.submit(WorkflowRequest(definition=loaded(definition), file_ids=_ids(files), **options))

    def batch(self, operation: Any, files: Iterable[File | Id] | None = None, **options: Any) -> Run:
        """Start one operation for each file. See `BatchRequest`."""
        return self.submit(BatchRequest(operation=operation, file_ids=_ids(files), **options))

    def submit(self, request: RunRequest, idempotency_key: str | None = None) -> Run:
        """A key is made up when none is given, so that a request sent again starts no second run."""
        request = request.model_copy(update={"workspace_id": request.workspace_id or self.workspace_id})
        headers = {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        return self._transport.call(Run, "POST", "/api/runs", request, headers=headers, repeatable=True)

    def fork(self, run_id: Id, step: int = 1, guidance: str | None = None, **options: Any) -> Run:
        return self._transport.call(
            Run, "POST", f"{_run(run_id)}/fork", Fork(step=step, guidance=guidance, **options)
        )

    def replay(self, run_id: Id, execute: bool = False) -> Run:
        return self._transport.call(Run, "POST", f"{_run(run_id)}/replay", Replay(execute=execute))

    # Reading runs

    def run(self, run_id: Id) -> Run:
        return self._transport.call(Run, "GET", _run(run_id))

    def runs(
        self, status: Status | None = None, kind: str | None = None, search: str | None = None
    ) -> Iterator[RunSummary]:
        """Newest first. Each word of `search` must be in the title."""
        return self._transport.each(
            Page[RunSummary], "/api/runs", self._here | {"status": status, "kind": kind, "search": search}
        )

    def children(self, run_id: Id) -> Iterator[RunSummary]:
        return self._transport.each(Page[RunSummary], f"{_run(run_id)}/children", {})

    def steps(self, run_id: Id) -> Iterator[Step]:
        return self._transport.each(Page[Step], f"{_run(run_id)}/steps", {})

    def items(self, run_id: Id, status: ItemStatus | None = None) -> Iterator[Item]:
        """A batch's files, also while it runs."""
        return self._transport.each(Page[Item], f"{_run(run_id)}/items", {"status": status})

    def outputs(self, run_id: Id) -> list[StepResult]:
        """Every step or iteration of a workflow, with its whole output, also while it runs."""
        return step_results(self._transport, self.run(run_id))

    def watch(self, run_id: Id, after: int = 0) -> Generator[Event, None, None]:
        """Each event once and in order, until the run ends. It waits through pauses and questions."""
        from datamill.watching import watch

        return watch(self._transport, f"{_run(run_id)}/ws", after)

    def wait(self, run_id: Id, on_event: Callable[[Event], object] | None = None, after: int = 0) -> Run:
        """The run, once it has ended, is paused or needs a person."""
        run = self.run(run_id)
        after = after if on_event else run.last_seq
        if run.status not in ("queued", "running") and after >= run.last_seq:
            return run
        with closing(self.watch(run_id, after)) as events:
            for event in events:
                if on_event:
                    on_event(event)
                if event.type in RESTING_EVENTS or event.seq == run.last_seq:
                    run = self.run(run_id) if event.seq > run.last_seq else run
                    if run.status not in ("queued", "running") and run.last_seq == event.seq:
                        return run
        return self.run(run_id)

    def download(self, run: Run, folder: StrPath) -> list[Path]:
        """Save the files that the run's script wrote."""
        saved = []
        for artifact in map(Artifact.model_validate, (run.result or {}).get("artifacts", [])):
            path = Path(folder) / artifact.name
            if not path.resolve().is_relative_to(Path(folder).resolve()):
                raise DatamillError(f"The artifact {artifact.name!r} would land outside {folder}.")
            saved.append(self._transport.save(f"{_run(run.id)}/blobs/{artifact.sha256}", path))
        return saved

    def export(self, run_id: Id, path: StrPath, format: str | None = None, table: str | None = None) -> Path:
        """Save a run in the format that the path's suffix names."""
        wanted = {"format": format or Path(path).suffix.lower().removeprefix("."), "table": table}
        return self._transport.save(f"{_run(run_id)}/export", Path(path), params=wanted)

    # Steering runs

    def pause(self, run_id: Id) -> Run:
        return self._transport.call(Run, "POST", f"{_run(run_id)}/pause", repeatable=True)

    def resume(self, run_id: Id) -> Run:
        return self._transport.call(Run, "POST", f"{_run(run_id)}/resume")

    def cancel(self, run_id: Id) -> Run:
        return self._transport.call(Run, "POST", f"{_run(run_id)}/cancel", repeatable=True)

    def retry(self, run_id: Id) -> Run:
        return self._transport.call(Run, "POST", f"{_run(run_id)}/retry")

    def decide(self, run_id: Id, approve: bool, note: str | None = None, budget: Budget | None = None) -> Run:
        decision = Decision(approve=approve, note=note, budget=budget or Budget())
        return self._transport.call(Run, "POST", f"{_run(run_id)}/decision", decision)

    def review(
        self, run_id: Id, number: int, corrections: dict[str, Any] | None = None, **options: Any
    ) -> Item:
        """Correct and accept one file of a batch. See `Review`."""
        review = Review(corrections=corrections or {}, **options)
        return self._transport.call(Item, "POST", f"{_run(run_id)}/items/{number:d}/review", review)

    def delete_run(self, run_id: Id) -> None:
        self._transport.send("DELETE", _run(run_id))

    # Tools and memory

    def tools(self) -> Iterator[ToolInfo]:
        return self._transport.each(Page[ToolInfo], "/api/tools", {})

    def remember(self, fact: str) -> Memory:
        body = SaveFact(text=fact, **self._here)
        return self._transport.call(Memory, "POST", "/api/memories", body, repeatable=True)

    def memories(self, kind: MemoryKind | None = None) -> Iterator[Memory]:
        return self._transport.each(Page[Memory], "/api/memories", self._here | {"kind": kind})

    def forget(self, memory_id: Id) -> None:
        self._transport.send("DELETE", f"/api/memories/{_uuid(memory_id)}")

    # Evaluation

    def evaluate(
        self,
        suite: StrPath,
        name: str,
        progress: Callable[[Score, int], object] = lambda *_: None,
        **options: Any,
    ) -> Evaluation:
        """Run a suite with known answers, and save its scores. `progress` gets each, and their number."""
        from datamill.suites import run_suite

        Named(name=name)  # So that a bad one is refused before anything is paid for.
        about = {"suite": Path(suite).name, "model": options.get("model"), **self._here}
        scores = list(run_suite(self, Path(suite), progress, **options))
        body = SaveEvaluation(**about, name=name, scores=scores)
        return self._transport.call(Evaluation, "POST", EVALUATIONS, body, repeatable=True)

    def summary(self, runs: int = 200) -> Summary:
        """How the latest runs went."""
        return self._transport.call(Summary, "GET", "/api/eval/summary", params=self._here | {"runs": runs})

    def trace(self, run_id: Id) -> Trace:
        return self._transport.call(Trace, "GET", f"/api/eval/traces/{_uuid(run_id)}")

    # Webhooks

    def add_webhook(self, url: str) -> NewWebhook:
        return self._transport.call(
            NewWebhook, "POST", "/api/webhooks", AddWebhook.model_validate({"url": url} | self._here)
        )

    def webhooks(self) -> Iterator[Webhook]:
        return self._transport.each(Page[Webhook], "/api/webhooks", self._here)

    def deliveries(self, webhook_id: Id) -> Iterator[Delivery]:
        return self._transport.each(Page[Delivery], f"/api/webhooks/{_uuid(webhook_id)}/deliveries", {})

    def delete_webhook(self, webhook_id: Id) -> None:
        self._transport.send("DELETE", f"/api/webhooks/{_uuid(webhook_id)}")

    # Workspaces and keys

    def workspaces(self) -> Iterator[Workspace]:
        return self._transport.each(Page[Workspace], "/api/workspaces", {})

    def create_workspace(self, name: str) -> Workspace:
        return self._transport.call(Workspace, "POST", "/api/workspaces", Named(name=name))

    def delete_workspace(self, workspace_id: Id) -> None:
        self._transport.send("DELETE", f"/api/workspaces/{_uuid(workspace_id)}")

    def keys(self) -> Iterator[ApiKey]:
        return self._transport.each(Page[ApiKey], "/api/keys", {})

    def create_key(self, name: str) -> NewApiKey:
        return self._transport.call(NewApiKey, "POST", "/api/keys", Named(name=name))

    def revoke_key(self, key_id: Id) -> None:
        self._transport.send("DELETE", f"/api/keys/{_uuid(key_id)}")

    @property
    def _here(self) -> dict[str, Any]:
        return {"workspace_id": self.workspace_id}


def _uuid(given: Id) -> UUID:
    try:
        return UUID(str(given))
    except ValueError:
        raise DatamillError(f"{given!r} is not an id. An id is a UUID, as lists show it.") from None


def _run(run_id: Id) -> str:
    return f"/api/runs/{_uuid(run_id)}"


def _file(file_id: Id) -> str:
    return f"/api/files/{_uuid(file_id)}"


def _ids(files: Iterable[File | Id] | None) -> list[UUID] | None:
    return None if files is None else [file.id if isinstance(file, File) else _uuid(file) for file in files]
