"""Accepting a run: check it, store it with its files, and release it if there is room."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from agents.kinds import KINDS
from agents.machine import Limits
from config.tracing import traceparent
from datamill.models.recipes import Repair
from datamill.models.runs import Budget, Fork, Replay, Run, RunRequest, Step
from store import accounts, files, journal, runs
from store.database import Connection
from store.errors import Conflict, Invalid, NotFound, Overloaded
from store.files import Content
from store.names import check_fit_together
from store.runs import Idempotency, NewRun
from workers import changes
from workers.batches import batch_input
from workers.desk import Desk
from workers.granting import task_input
from workers.recipes import repair_input, script_input
from workers.viewing import view_run
from workers.workflows import workflow_input

# Kinds whose request needs checking or looking up before it becomes a run's input.
INPUTS: dict[str, Callable[[Connection, UUID, Any], dict[str, Any]]] = {
    "batch": batch_input,
    "script": script_input,
    "task": task_input,
    "workflow": workflow_input,
}


class Submissions(Desk):
    def submit(self, request: RunRequest, key: str | None = None) -> Run:
        if not key:
            return self._accept(request, None)
        idempotency = Idempotency(key, hashlib.sha256(request.model_dump_json().encode()).hexdigest())
        try:
            return self._accept(request, idempotency)
        except (Conflict, Invalid, NotFound, Overloaded):
            # Every repeat is refused, as no run is added for it. Whatever the cause, it gets the first's run.
            with self.database.acting_as(self.user_id) as connection:
                if run_id := runs.find_submitted(connection, self.user_id, idempotency):
                    return view_run(connection, run_id)
            raise

    def _accept(self, request: RunRequest, idempotency: Idempotency | None) -> Run:
        kind, model = KINDS[request.kind], getattr(request, "model", None)
        with self.transaction() as connection:
            workspace_id = self._workspace(connection, request)
            prepare = INPUTS.get(kind.name)
            given = prepare(connection, workspace_id, request) if prepare else request.input()
            state = kind.state.model_validate(given)
            wanted = kind.takes_files(state) or kind.needs_files(state)
            contents = _chosen_files(connection, workspace_id, request) if wanted else []
            run = changes.new_run(kind, given, Limits.of(self.settings), request.budget, model, len(contents))
            return self._add(connection, workspace_id, run, contents, idempotency=idempotency)

    def fork(self, run_id: UUID, fork: Fork) -> Run:
        """A new run that starts where a step of this one did, with a budget of its own."""
        with self.transaction() as connection:
            origin = runs.get_run(connection, run_id)
            if origin.kind == "batch" and fork.step > 1:
                raise Invalid(
                    "A batch is forked from its first step. Files that are done are not paid for again."
                )
            step = _starting_step(connection, origin, fork.step)
            kind, model = KINDS[origin.kind], fork.model or origin.model
            contents = _files_of(connection, run_id)
            budget = Budget(**Limits.of(origin.budget).changed(fork.budget)._asdict())
            run = changes.new_run(kind, origin.input, Limits.of(self.settings), budget, model, len(contents))
            run.phase, run.queue = step.phase, kind.phases[step.phase].queue
            run.state, run.state_version = step.state, step.state_version
            run.guidance = [*step.guidance, *filter(None, [fork.guidance])]
            self._add(connection, origin.workspace_id, run, contents, forked_from=run_id)
            files.attach_blobs(
                connection, origin.workspace_id, run.id, files.blobs_of_run(connection, run_id)
            )
            return view_run(connection, run.id)

    def replay(self, run_id: UUID, replay: Replay) -> Run:
        with self.transaction() as connection:
            workspace_id = runs.get_summary(connection, run_id).workspace_id
            given = {"run_id": str(run_id), "execute": replay.execute}
            run = changes.new_run(KINDS["replay"], given, Limits.of(self.settings), Budget(), None, 0)
            return self._add(connection, workspace_id, run, [])

    def repair(self, run_id: UUID, repair: Repair) -> Run:
        """An analysis that mends a recipe for the files that it did not fit."""
        with self.transaction() as connection:
            origin, contents = runs.get_run(connection, run_id), _files_of(connection, run_id)
            given, limits = repair_input(origin), Limits.of(self.settings)
            run = changes.new_run(
                KINDS["analysis"], given, limits, repair.budget, repair.model, len(contents)
            )
            return self._add(connection, origin.workspace_id, run, contents, forked_from=run_id)

    def _check_needs(self, run: NewRun, contents: Sequence[Content]) -> None:
        kind = KINDS[run.kind]
        state = kind.load(run.state, run.state_version)
        if kind.needs_model(state) and (problem := self.settings.model_problem()):
            raise Invalid(problem)
        if run.model and run.model not in (allowed := self.settings.allowed_models()):
            raise Invalid(f"The model {run.model} is not allowed here. Choose one of: {', '.join(allowed)}.")
        if kind.needs_files(state) and not contents:
            raise Invalid("There are no files to work from. Upload some with POST /api/files first.")
        check_fit_together([content.name for content in contents])

    def _workspace(self, connection: Connection, request: RunRequest) -> UUID:
        """The one named, else that of the earlier run or the files, else the default."""
        workspace_id = request.workspace_id
        if follows := getattr(request, "follows", None):
            earlier = runs.get_run(connection, follows)
            workspace_id = workspace_id or earlier.workspace_id
            if (earlier.kind, earlier.workspace_id) != (request.kind, workspace_id) or not earlier.result:
                raise Invalid("`follows` must name an analysis of the same workspace that has a result.")
        if request.files_of:
            owner = runs.get_summary(connection, request.files_of).workspace_id
            if request.file_ids is not None or (workspace_id := workspace_id or owner) != owner:
                raise Invalid(
                    "`files_of` must name a run of the same workspace, and goes without `file_ids`."
                )
        if request.file_ids and not workspace_id:
            workspace_id = files.get_file(connection, request.file_ids[0]).workspace_id
        return accounts.get_workspace(connection, self.user_id, workspace_id).id

    def _add(
        self,
        connection: Connection,
        workspace_id: UUID,
        run: NewRun,
        contents: Sequence[Content],
        **origin: Any,
    ) -> Run:
        self._check_needs(run, contents)
        origin |= {"traceparent": traceparent(), "most_queued": self.settings.max_queued_runs}
        added = runs.add_root(connection, self.user_id, workspace_id, run, **origin)
        files.attach_files(connection, workspace_id, run.id, contents)
        return added


def _chosen_files(connection: Connection, workspace_id: UUID, request: RunRequest) -> list[Content]:
    if request.file_ids is None and (earlier := request.files_of or getattr(request, "follows", None)):
        return _files_of(connection, earlier)
    return files.choose_files(connection, workspace_id, request.file_ids)


def _files_of(connection: Connection, run_id: UUID) -> list[Content]:
    return files.files_of_run(connection, runs.get_stored(connection, run_id).files_of)


def _starting_step(connection: Connection, origin: Run, number: int) -> Step:
    if not (step := journal.get_step(connection, origin.id, number)):
        raise Conflict(
            f"The run has taken {origin.usage.steps} step(s), so it cannot be forked at step {number}."
        )
    # Children belong to the run that spawned them, so a fork that would read them spawns its own.
    if any(call.effect == "ReadChildren" for call in step.calls):
        while step.outcome["type"] != "spawn" and (
            earlier := journal.get_step(connection, origin.id, step.number - 1)
        ):
            step = earlier
    return step
