"""Every error, as an RFC 9457 problem document."""

import errno
import logging
from http import HTTPStatus

from flask import Flask, Response, request
from redis import RedisError
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from datamill.models.base import Problem
from store.database import IntegrityError, OperationalError, PoolTimeout
from store.errors import Conflict, Invalid, NotFound, Overloaded, StorageDown

log = logging.getLogger(__name__)


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    if status == HTTPStatus.UNAUTHORIZED:
        headers = {"WWW-Authenticate": "Bearer"}
    return Response(document.model_dump_json(), status, headers, content_type="application/problem+json")


def _as_problem(error: Exception) -> Response:
    match error:
        case MethodNotAllowed():
            allowed = ", ".join(error.valid_methods or [])
            return problem(405, f"This path takes {allowed}.", {"Allow": allowed})
        case HTTPException():
            return problem(error.code or 500, error.description or "")
        case NotFound():
            return problem(404, str(error))
        case Conflict():
            return problem(409, str(error))
        case IntegrityError():
            return problem(
                409, "Something that the request names was deleted meanwhile. Check it and try again."
            )
        case Invalid():
            return problem(422, str(error))
        case Overloaded():
            return problem(429, str(error), {"Retry-After": str(error.retry_after)})
        case OperationalError() | PoolTimeout() | RedisError():
            server = "Redis" if isinstance(error, RedisError) else "Postgres"
            log.warning("%s did not answer: %s", server, getattr(error, "orig", error))
            return problem(503, f"{server} did not answer. Try again shortly.", {"Retry-After": "1"})
        case StorageDown():
            return problem(503, str(error), {"Retry-After": "1"})
        case OSError(errno=errno.ENOSPC):
            return problem(
                507, "The server's disk is full. Nothing was stored; free some room and try again."
            )
    log.error("%s %s failed", request.method, request.url_rule, exc_info=error)
    return problem(500, "The server met an unexpected error. Its log has the cause.")


def register(app: Flask) -> None:
    app.register_error_handler(Exception, _as_problem)
