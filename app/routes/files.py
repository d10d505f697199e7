"""Uploading, listing, downloading and deleting files."""

from uuid import UUID

import gevent
from flask import Response, request
from pydantic import Field
from werkzeug.exceptions import UnsupportedMediaType

from app import uploads
from app.context import transaction, user_id, web
from app.routing import FILE, InWorkspace, download, parse_query, route
from datamill.models.base import Label, Page, Request
from datamill.models.files import File, Uploaded
from store import accounts, blobs, files
from store.blobs import Draft
from store.errors import Invalid
from store.files import Content


class Destination(Request):
    workspace_id: UUID | None = None


class FilesQuery(InWorkspace):
    search: Label | None = Field(default=None, description="Words that the name must have.")


@route("POST", "/api/files", takes_files=True)
def upload_files(query: Destination) -> Uploaded:
    boundary, max_bytes = request.mimetype_params.get("boundary"), web().settings.max_file_mb << 20
    if request.mimetype != "multipart/form-data" or not boundary:
        raise UnsupportedMediaType("Send multipart/form-data, with each file in the field `files`.")
    uploads.check_size(request.content_length or 0, max_bytes)
    with uploads.received(request.stream, boundary, web().blobs, max_bytes) as upload:
        if not upload.accepted and not upload.rejected:
            raise Invalid("The upload holds no file. Send each in the multipart field `files`.")
        stored = _store(
            query.workspace_id or parse_query(Destination, upload.fields).workspace_id, upload.accepted
        )
    web().broker.ask_to_read([file.id for file in stored])
    return Uploaded(files=stored, rejected=upload.rejected)


def _store(named_workspace: UUID | None, accepted: list[tuple[str, Draft]]) -> list[File]:
    drafts = [draft for _, draft in accepted]
    with transaction() as connection:
        workspace_id = accounts.get_workspace(connection, user_id(), named_workspace).id
        blobs.register(connection, workspace_id, [draft.blob for draft in drafts])
    gevent.get_hub().threadpool.apply(web().blobs.place, (workspace_id, drafts))
    with transaction() as connection:
        return files.add_files(
            connection, workspace_id, [Content(name, *draft.blob) for name, draft in accepted]
        )


@route("GET", "/api/files")
def list_files(query: FilesQuery) -> Page[File]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return files.list_files(connection, workspace.id, query.window, query.search)


@route("GET", "/api/files/<uuid:file_id>")
def get_file(file_id: UUID) -> File:
    with transaction() as connection:
        return files.get_file(connection, file_id)


@route("GET", "/api/files/<uuid:file_id>/content", **FILE)
def download_file(file_id: UUID) -> Response:
    file = get_file(file_id)
    return download(web().blobs.path(file.workspace_id, file.sha256), file.name)


@route("DELETE", "/api/files/<uuid:file_id>", 204)
def delete_file(file_id: UUID) -> None:
    with transaction() as connection:
        files.delete_file(connection, file_id)


@route("DELETE", "/api/workspaces/<uuid:workspace_id>/files", 204)
def delete_all_files(workspace_id: UUID) -> None:
    with transaction() as connection:
        files.delete_files(connection, accounts.get_workspace(connection, user_id(), workspace_id).id)
