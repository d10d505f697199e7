"""Declares a route from its function's signature.

The parameters `body` and `query` are validated against their annotations, and the model that it returns
is sent as JSON. Every route needs a signed-in user unless it says otherwise.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar, get_type_hints
from uuid import UUID

from flask import Blueprint, Response, request, send_file
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from werkzeug.exceptions import RequestEntityTooLarge

from app.identity import authenticate, authenticate_for
from config.tracing import span
from datamill.models.base import Request, faults
from store.errors import Invalid
from store.paging import Window

View = TypeVar("View", bound=Callable[..., Any])
Cursor = TypeVar("Cursor")
Query = TypeVar("Query", bound=Request)

MAX_BODY_BYTES = 8 << 20

FILE: dict[str, Any] = {"sends": ["*/*"], "also": [206, 304]}  # What a route that gives a `download` sends.

api = Blueprint("api", __name__)


class Paging(Request, Generic[Cursor]):
    limit: int = Field(default=100, ge=1, le=1000)
    cursor: Cursor | None = None

    @property
    def window(self) -> Window:
        return Window(self.limit, self.cursor)


Count = Annotated[int, Field(ge=0, lt=2**31)]


class InWorkspace(Paging[UUID]):
    workspace_id: UUID | None = None


@dataclass(frozen=True)
class Route:
    """The fields after `public` are for the API's description alone.

    `sends` has the media types besides JSON, and `also` the other statuses of success.
    """

    view: Callable[..., Any]
    hints: dict[str, Any]
    method: str
    path: str
    status: int
    public: bool = False
    sends: Sequence[str] = ()
    also: Sequence[int] = ()
    headers: Sequence[str] = ()
    takes_files: bool = False


ROUTES: list[Route] = []


def route(method: str, path: str, status: int = 200, **options: Any) -> Callable[[View], View]:
    def declare(view: View) -> View:
        hints = get_type_hints(view, include_extras=True)
        ROUTES.append(declared := Route(view, hints, method, path, status, **options))
        body = TypeAdapter(hints["body"]) if "body" in hints else None
        ticketed = "query" in hints and "ticket" in hints["query"].model_fields

        def serve(**values: Any) -> Response:
            with span(f"{method} {path}", request.headers.get("traceparent")):
                if ticketed:
                    authenticate_for(values["run_id"], request.args.get("ticket"))
                elif not declared.public:
                    authenticate()
                query = parse_query(hints.get("query", Request))
                if "query" in hints:
                    values["query"] = query
                if body:
                    values["body"] = _parse_body(body)
                return _respond(view(**values), status)

        api.add_url_rule(path, view.__name__, serve, methods=[method])
        return view

    return declare


def parse_query(model: type[Query], given: dict[str, str] | None = None) -> Query:
    try:
        return model.model_validate(request.args.to_dict() if given is None else given)
    except ValidationError as error:
        raise Invalid(faults(error)) from None


def _parse_body(adapter: TypeAdapter[Any]) -> Any:
    too_large = RequestEntityTooLarge(f"The body is over {MAX_BODY_BYTES >> 20} MB. Upload data as files.")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise too_large
    if len(data := request.stream.read(MAX_BODY_BYTES + 1)) > MAX_BODY_BYTES:
        raise too_large
    try:
        return adapter.validate_json(data or b"{}")
    except ValidationError as error:
        raise Invalid(faults(error)) from None


def _respond(answer: BaseModel | Response | None, status: int) -> Response:
    if isinstance(answer, Response):
        return answer
    return json_response(answer, status) if answer else Response(status=204)


def json_response(answer: BaseModel, status: int) -> Response:
    return Response(answer.model_dump_json(), status, content_type="application/json")


def download(path: Path, name: str, media_type: str = "application/octet-stream") -> Response:
    """As an attachment, which with the content security policy keeps HTML and SVG from running here."""
    shown = "".join(character if character.isprintable() else "_" for character in name.rpartition("/")[2])
    return send_file(path, media_type, as_attachment=True, download_name=shown, etag=path.name)
