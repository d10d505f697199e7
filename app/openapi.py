"""The OpenAPI document, made from the routes' signatures and the models that validate them."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any, get_args

from flask import Response
from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from app.routing import ROUTES, Route
from datamill.models.base import Problem
from datamill.models.batches import BatchResult
from datamill.models.events import Payload
from datamill.models.extraction import ExtractionResult
from datamill.models.research import ResearchResult
from datamill.models.results import AnalysisResult, RecipeResult, ReplayResult
from datamill.models.tasks import TaskResult
from datamill.models.workflows import WorkflowResult

Json = dict[str, Any]

RESULTS = AnalysisResult, RecipeResult, ResearchResult, TaskResult, WorkflowResult, BatchResult
PARAMETER = re.compile(r"<(?:(\w+)[^:>]*:)?(\w+)>")
CONVERTERS = {"uuid": {"type": "string", "format": "uuid"}, "int": {"type": "integer", "minimum": 0}}
BYTES = {"type": "string", "format": "binary"}
UPLOAD = {"type": "object", "required": ["files"], "properties": {"files": {"type": "array", "items": BYTES}}}
ABOUT = (
    "`GET /api/runs/{run_id}/ws?after=N` is a WebSocket that sends each `Event` as a text message. "
    "A run's `result` is the schema named for its kind, such as `AnalysisResult`."
)


@cache
def document() -> Json:
    payloads = [each for each in Payload.__subclasses__() if each.__module__.startswith("datamill.")]
    wanted: list[tuple[Any, JsonSchemaMode]] = [
        (model, "serialization") for model in (Problem, ReplayResult, ExtractionResult, *RESULTS, *payloads)
    ]
    wanted += [(route.hints["body"], "validation") for route in ROUTES if "body" in route.hints]
    wanted += [(model, "serialization") for route in ROUTES for model in _answers(route)]
    references, definitions = TypeAdapter.json_schemas(
        [(model, mode, TypeAdapter(model)) for model, mode in wanted],
        ref_template="#/components/schemas/{model}",
    )
    schemas = {model: schema for (model, _), schema in references.items()}
    definitions["$defs"]["Event"]["oneOf"] = [
        {"title": each.type, "properties": {"type": {"const": each.type}, "data": schemas[each]}}
        for each in payloads
    ]
    paths: Json = {}
    for route in ROUTES:
        paths.setdefault(PARAMETER.sub(r"{\2}", route.path), {})[route.method.lower()] = _operation(
            route, schemas
        )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Datamill", "version": version("datamill"), "description": ABOUT},
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _returned(route: Route) -> tuple[Any, ...]:
    return get_args(route.hints["return"]) or (route.hints["return"],)


def _answers(route: Route) -> list[Any]:
    return [each for each in _returned(route) if each not in (Response, type(None))]


def _operation(route: Route, schemas: dict[Any, Json]) -> Json:
    content: Json = {media_type: {} for media_type in route.sends}
    if answers := _answers(route):
        content = {"application/json": {"schema": schemas[answers[0]]}} | content
    success = {"description": "Success", **({"content": content} if content else {})}
    problem = {
        "description": "A problem",
        "content": {"application/problem+json": {"schema": schemas[Problem]}},
    }
    operation: Json = {
        "operationId": route.view.__name__,
        "summary": route.view.__name__.replace("_", " ").capitalize(),
        "description": inspect.getdoc(route.view) or "",
        "tags": [route.view.__module__.rpartition(".")[2]],
        "parameters": list(_parameters(route)),
        "responses": {str(each): success for each in (route.status, *route.also)}
        | dict.fromkeys(["4XX", "5XX"], problem),
    }
    if "body" in route.hints:
        operation["requestBody"] = {"content": {"application/json": {"schema": schemas[route.hints["body"]]}}}
    if route.takes_files:
        operation["requestBody"] = {"required": True, "content": {"multipart/form-data": {"schema": UPLOAD}}}
    return operation | ({"security": []} if route.public else {})


def _parameters(route: Route) -> Iterator[Json]:
    for converter, name in PARAMETER.findall(route.path):
        yield {
            "name": name,
            "in": "path",
            "required": True,
            "schema": CONVERTERS.get(converter, {"type": "string"}),
        }
    query = route.hints["query"].model_json_schema() if "query" in route.hints else {}
    for name, schema in query.get("properties", {}).items():
        given = schema | schema.pop("anyOf")[0] if "anyOf" in schema else schema  # A query has no null.
        given = {key: value for key, value in given.items() if value is not None and key != "anyOf"}
        yield {"name": name, "in": "query", "required": name in query.get("required", []), "schema": given}
    for name in route.headers:
        yield {"name": name, "in": "header", "schema": {"type": "string"}}
