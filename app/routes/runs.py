"""Starting, reading and steering runs."""

from uuid import UUID

from flask import Response, request
from pydantic import Field

from app.context import desk, transaction, user_id, web
from app.routing import FILE, Count, InWorkspace, Paging, download, route
from datamill.models.base import Label, Page
from datamill.models.requests import AnyRunRequest
from datamill.models.runs import Decision, Fork, Replay, Run, RunSummary, Status, Step
from store import accounts, files, journal, runs
from store.errors import Invalid, NotFound
from workers.steering import Steering
from workers.submission import Submissions
from workers.viewing import view_run

MAX_KEY_CHARACTERS = 255


class RunsQuery(InWorkspace):
    status: Status | None = None
    kind: Label | None = None
    search: Label | None = Field(default=None, description="Words that the title must have.")


class ChildrenQuery(Paging[UUID]):
    status: Status | None = None


@route("POST", "/api/runs", 202, headers=["Idempotency-Key"])
def create_run(body: AnyRunRequest) -> Run:
    key = request.headers.get("Idempotency-Key")
    if key is not None and not (0 < len(key) <= MAX_KEY_CHARACTERS and key.isprintable()):
        raise Invalid(f"Idempotency-Key must be 1 to {MAX_KEY_CHARACTERS} printable characters.")
    return desk(Submissions).submit(body, key)


@route("GET", "/api/runs")
def list_runs(query: RunsQuery) -> Page[RunSummary]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return runs.list_runs(
            connection, workspace.id, query.window, status=query.status, kind=query.kind, search=query.search
        )


@route("GET", "/api/runs/<uuid:run_id>")
def get_run(run_id: UUID) -> Run:
    with transaction() as connection:
        return view_run(connection, run_id)


@route("DELETE", "/api/runs/<uuid:run_id>", 204)
def delete_run(run_id: UUID) -> None:
    with transaction() as connection:
        runs.delete_run(connection, run_id)


@route("GET", "/api/runs/<uuid:run_id>/children")
def list_children(run_id: UUID, query: ChildrenQuery) -> Page[RunSummary]:
    with transaction() as connection:
        workspace_id = runs.get_summary(connection, run_id).workspace_id
        return runs.list_runs(connection, workspace_id, query.window, parent_id=run_id, status=query.status)


@route("GET", "/api/runs/<uuid:run_id>/steps")
def list_steps(run_id: UUID, query: Paging[Count]) -> Page[Step]:
    with transaction() as connection:
        journal.position(connection, run_id)
        return journal.list_steps(connection, run_id, query.window)


@route("GET", "/api/runs/<uuid:run_id>/artifacts/<path:name>", **FILE)
def download_artifact(run_id: UUID, name: str) -> Response:
    run = get_run(run_id)
    for artifact in (run.result or {}).get("artifacts", []):
        if artifact["name"] == name:
            return download(
                web().blobs.path(run.workspace_id, artifact["sha256"]), name, artifact["media_type"]
            )
    raise NotFound("artifact")


@route("GET", "/api/runs/<uuid:run_id>/blobs/<sha256>", **FILE)
def download_blob(run_id: UUID, sha256: str) -> Response:
    with transaction() as connection:
        workspace_id = runs.get_summary(connection, run_id).workspace_id
        if not (sha256.isalnum() and files.run_keeps(connection, run_id, sha256)):
            raise NotFound("blob")
    return download(web().blobs.path(workspace_id, sha256), sha256)


@route("POST", "/api/runs/<uuid:run_id>/pause")
def pause_run(run_id: UUID) -> Run:
    return desk(Steering).pause(run_id)


@route("POST", "/api/runs/<uuid:run_id>/resume")
def resume_run(run_id: UUID) -> Run:
    return desk(Steering).resume(run_id)


@route("POST", "/api/runs/<uuid:run_id>/cancel")
def cancel_run(run_id: UUID) -> Run:
    return desk(Steering).cancel(run_id)


@route("POST", "/api/runs/<uuid:run_id>/retry")
def retry_run(run_id: UUID) -> Run:
    return desk(Steering).retry(run_id)


@route("POST", "/api/runs/<uuid:run_id>/decision")
def decide(run_id: UUID, body: Decision) -> Run:
    return desk(Steering).decide(run_id, body)


@route("POST", "/api/runs/<uuid:run_id>/fork", 202)
def fork_run(run_id: UUID, body: Fork) -> Run:
    return desk(Submissions).fork(run_id, body)


@route("POST", "/api/runs/<uuid:run_id>/replay", 202)
def replay_run(run_id: UUID, body: Replay) -> Run:
    return desk(Submissions).replay(run_id, body)
