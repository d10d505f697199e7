"""A run as a file."""

import json
import tempfile
from collections.abc import Callable
from typing import Any, Literal
from uuid import UUID

import gevent
from flask import Response, send_file

from agents.research import export as research
from app.context import user_id, web
from app.exports import writers
from app.exports.records import records
from app.exports.tables import FILES, tabulated
from app.routes.runs import get_run
from app.routing import route
from datamill.models.base import Label, Request
from datamill.models.runs import Run
from store.errors import Conflict, Invalid

Format = Literal["jsonl", "csv", "xlsx", "parquet", "md", "html"]
MEDIA_TYPES: dict[Format, str] = {
    "jsonl": "application/jsonl",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "md": "text/markdown",
    "html": "text/html",
}
FORMATS: dict[str, list[Format]] = {"batch": ["jsonl", "csv", "xlsx", "parquet"], "research": ["md", "html"]}


class ExportQuery(Request):
    format: Format
    table: Label | None = None


@route("GET", "/api/runs/<uuid:run_id>/export")
def export_run(run_id: UUID, query: ExportQuery) -> Response:
    run = get_run(run_id)
    if query.format not in (formats := FORMATS.get(run.kind, [])):
        raise Invalid(f"A run of the kind {run.kind} is exported as: {', '.join(formats) or 'nothing yet'}.")
    if query.table and query.format not in ("csv", "parquet"):
        raise Invalid("`table` goes with csv and parquet. The other formats hold every table.")
    if run.kind == "research":
        response = Response(_report(run, query.format))
    elif query.format == "jsonl":
        response = Response(
            json.dumps(each, ensure_ascii=False) + "\n" for each in records(web(), user_id(), run)
        )
    else:
        response = _tables(run, query)
    response.mimetype = MEDIA_TYPES[query.format]
    response.headers["Content-Disposition"] = f"attachment; filename={run.id}.{query.format}"
    return response


def _off_the_loop(work: Callable[..., Any], *arguments: Any) -> Any:
    return gevent.get_hub().threadpool.apply(work, arguments)


def _report(run: Run, format: Format) -> str:
    if not run.result:
        raise Conflict(f"The run's status is {run.status}, and it has no report yet.")
    render, blobs = research.as_html if format == "html" else research.as_markdown, web().blobs
    return str(_off_the_loop(render, run, lambda sha256: blobs.path(run.workspace_id, sha256).read_bytes()))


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
