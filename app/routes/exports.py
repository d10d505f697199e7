"""A run as a file."""

import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any, Literal
from uuid import UUID

import gevent
from flask import Response, send_file

from app.context import transaction, user_id, web
from app.exports import documents, writers
from app.exports.records import records
from app.exports.tables import FILES, tabulated
from app.routes.runs import get_run
from app.routing import route
from datamill.models.base import Label, Request
from datamill.models.runs import Run
from store import files, runs
from store.errors import Conflict, Invalid
from workers import inputs

Format = Literal["jsonl", "csv", "xlsx", "parquet", "md", "html", "ipynb", "zip"]
MEDIA_TYPES: dict[Format, str] = {
    "jsonl": "application/jsonl",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "md": "text/markdown",
    "html": "text/html",
    "ipynb": "application/x-ipynb+json",
    "zip": "application/zip",
}
FORMATS: dict[str, list[Format]] = {
    "batch": ["jsonl", "csv", "xlsx", "parquet"],
    "analysis": ["md", "html", "ipynb", "zip"],
    "script": ["md", "html", "ipynb", "zip"],
    **{kind: ["md", "html", "zip"] for kind in ("research", "task", "workflow")},
}
TEXTS = {"md": documents.as_markdown, "html": documents.as_html, "ipynb": documents.as_notebook}


class ExportQuery(Request):
    format: Format
    table: Label | None = None


@route("GET", "/api/runs/<uuid:run_id>/export", sends=list(MEDIA_TYPES.values()))
def export_run(run_id: UUID, query: ExportQuery) -> Response:
    run = get_run(run_id)
    if query.format not in (formats := FORMATS.get(run.kind, [])):
        raise Invalid(f"A run of the kind {run.kind} is exported as: {', '.join(formats) or 'nothing'}.")
    if query.table and query.format not in ("csv", "parquet"):
        raise Invalid("`table` goes with csv and parquet. The other formats hold every table.")
    if run.kind != "batch":
        response = _document(run, query.format)
    elif query.format == "jsonl":
        response = Response(writers.json_lines(records(web(), user_id(), run)))
    else:
        response = _tables(run, query)
    response.mimetype = MEDIA_TYPES[query.format]
    response.headers["Content-Disposition"] = f"attachment; filename={run.id}.{query.format}"
    return response


def _off_the_loop(work: Callable[..., Any], *arguments: Any) -> Any:
    return gevent.get_hub().threadpool.apply(work, arguments)


def _document(run: Run, format: Format) -> Response:
    if not run.result:
        raise Conflict(f"The run's status is {run.status}, and it has no result yet.")
    if format == "ipynb" and not documents.script_of(run):
        raise Conflict("The run has no script, so there is no notebook to make.")
    locate = partial(web().blobs.path, run.workspace_id)
    if format != "zip":
        return Response(_off_the_loop(TEXTS[format], run, locate))
    own = run.result.get("inputs", {})  # A recipe knows its files by other names.
    names = {seen: own.get(seen, seen) for seen in run.result.get("files_read", [])}
    with transaction() as connection:
        contents = files.files_of_run(connection, runs.get_stored(connection, run.id).files_of)
        hashes = {
            each.name: each.sha256
            for each in inputs.named(connection, run.workspace_id, contents, {*names.values()})
        }
    out = tempfile.TemporaryFile()  # noqa: SIM115 - The response closes it.
    _off_the_loop(
        documents.write_archive, run, locate, {seen: hashes[name] for seen, name in names.items()}, out
    )
    out.seek(0)
    return send_file(out, MEDIA_TYPES[format])


def _tables(run: Run, query: ExportQuery) -> Response:
    out = tempfile.TemporaryFile()  # noqa: SIM115 - The response closes it.
    with tabulated(records(web(), user_id(), run), keep_lists=query.format != "xlsx") as tables:
        if query.format == "xlsx":
            _off_the_loop(writers.write_xlsx, tables, out)
        elif table := tables.get(query.table or FILES):
            _off_the_loop(writers.write_csv if query.format == "csv" else writers.write_parquet, table, out)
        else:
            raise Invalid(f"There is no table {query.table!r}. There are: {', '.join(tables)}.")
    out.seek(0)
    return send_file(out, MEDIA_TYPES[query.format])
