"""A batch's request at submission, and a reviewer's corrections."""

import copy
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from jsonpointer import JsonPointerException, set_pointer

from agents.extraction import schemas
from datamill.models.batches import BatchRequest, Extract, Item, Review, Reviewed, Script
from datamill.models.runs import Run
from store import items
from store.database import Connection
from store.errors import Conflict, Invalid
from workers.recipes import find_procedure

RULES_KEY = "x-rules"


def batch_input(connection: Connection, workspace_id: UUID, request: BatchRequest) -> dict[str, Any]:
    if isinstance(operation := request.operation, Extract):
        own = operation.json_schema.pop(RULES_KEY, [])
        if not isinstance(own, list) or not all(isinstance(rule, str) for rule in own):
            raise Invalid(f"The schema's {RULES_KEY} must be a list of texts.")
        operation.rules = [*map(str, own), *operation.rules]
        try:
            schemas.check(operation.json_schema, operation.rules, operation.locale)
        except ValueError as fault:
            raise Invalid(str(fault)) from None
    if isinstance(operation, Script) and isinstance(operation.recipe, str):
        operation.recipe = find_procedure(connection, workspace_id, operation.recipe)
        if len(operation.recipe.inputs) > 1:
            raise Invalid("This recipe reads several kinds of file, and a batch gives it one. Run it alone.")
    return request.input()


def review_item(connection: Connection, batch: Run, number: int, review: Review) -> Item:
    item, operation = items.get_item(connection, batch.id, number, lock=True), batch.input["operation"]
    if item.status not in ("succeeded", "needs_review"):
        raise Conflict(f"The file's status is {item.status}, so there is no result to review.")
    if review.corrections and operation["type"] not in ("extract", "ask"):
        raise Invalid(
            "Only extracted fields and answers can be corrected. This result can be accepted as it is."
        )
    data = _corrected(item.data, review.corrections)
    if review.accept and "schema" in operation and (faults := schemas.violations(operation["schema"], data)):
        raise Invalid(f"The data does not fit the schema. Correct it first: {' '.join(faults[:5])}")
    earlier = item.review.corrections if item.review else {}
    reviewed = Reviewed(
        data=data,
        corrections=earlier | review.corrections,
        accepted=review.accept,
        note=review.note,
        at=datetime.now(UTC),
    )
    items.put_review(connection, batch.id, number, reviewed)
    return items.get_item(connection, batch.id, number)


def _corrected(data: dict[str, Any], corrections: dict[str, Any]) -> dict[str, Any]:
    data = copy.deepcopy(data)
    for pointer, value in corrections.items():
        if (field := pointer.split("/")[1:2]) and field[0].replace("~1", "/").replace("~0", "~") not in data:
            raise Invalid(f"{pointer!r} names no field. There are: {', '.join(data)}.")
        try:
            set_pointer(data, pointer, value)
        except (JsonPointerException, IndexError, TypeError):
            raise Invalid(
                f"{pointer!r} is no JSON pointer to a value here, such as /total or /lines/0/price."
            ) from None
    return data
