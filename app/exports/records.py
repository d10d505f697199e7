"""One record for each file of a batch, read a page at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

import gevent

from app.context import Web
from datamill.models.batches import Item
from datamill.models.runs import Run
from documents.bundle import Bundle
from store import items
from store.paging import Window

ITEMS_AT_ONCE = 200
MOST_TABLE_ROWS = 100_000  # A record is held whole. A larger table is read through the file's own route.


def records(web: Web, user_id: UUID, batch: Run) -> Iterator[dict[str, Any]]:
    cursor = 0
    while True:
        with web.database.acting_as(user_id) as connection:
            page = items.list_items(connection, batch.id, Window(ITEMS_AT_ONCE, cursor))
        for item in page.items:
            head = {"file": item.file, "status": item.status, "error": item.error and item.error.message}
            yield head | (_body(web, batch, item, item.result) if item.result else {})
            gevent.sleep(0)
        if not page.next:
            return
        cursor = int(page.next)


def _body(web: Web, batch: Run, item: Item, result: dict[str, Any]) -> dict[str, Any]:
    reviewed = {"corrected": list(item.review.corrections)} if item.review else {}
    match batch.input["operation"]["type"]:
        case "extract":
            original = {"original": result["data"]} if item.review else {}
            issues = [issue["message"] for issue in result["issues"]]
            return {
                "data": item.data,
                "issues": issues,
                **reviewed,
                **original,
                "evidence": result["evidence"],
            }
        case "ask":
            checked = {name: result[name] for name in ("verified", "explanation")}
            return item.data | checked | {"issues": result["doubts"], **reviewed}
        case "script":
            doubts = {"issues": result["anomalies"]} if "recipe" in result else {}
            return {"result": _plain(result["declared"]), "stdout": result["stdout"], **doubts}
    return _parsed(web.blobs.path(batch.workspace_id, result["bundle"]))


def _plain(declared: dict[str, Any] | None) -> Any:
    if not declared or declared["type"] != "table":
        return declared and declared["value"]
    columns, rows = declared["value"]["columns"], declared["value"]["rows"]
    return (
        dict(rows) if columns == ["key", "value"] else [dict(zip(columns, row, strict=True)) for row in rows]
    )


def _parsed(path: Path) -> dict[str, Any]:
    with Bundle(path) as bundle:
        description, tables = bundle.description, []
        issues = list(description.warnings)
        for index, entry in enumerate(bundle.catalog() if description.table_count else []):
            rows = bundle.rows(index, 0, MOST_TABLE_ROWS)
            tables.append(
                {"title": entry.title, "page": entry.page, "columns": bundle.columns(index), "rows": rows}
            )
            if entry.rows > len(rows):
                issues.append(
                    f"Only the first {len(rows):,} of table {index + 1}'s {entry.rows:,} rows are here."
                )
        text = ("" if description.flowing else "\f").join(page.text for page in bundle.pages())
    return {
        "format": description.format,
        "pages": description.pages,
        "issues": issues,
        "text": text,
        "tables": tables,
    }
