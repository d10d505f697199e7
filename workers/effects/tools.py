"""Calling a tool: behind its breaker, within its timeout, and at most once unless it is idempotent."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ValidationError

from agents.effects import Perform, StepFailed
from agents.retrieval import passages
from agents.tools.builtin import Excerpt, Excerpts, ReadPages, SearchPassages
from agents.tools.call import CallTool, Returned
from agents.tools.registry import BadArguments, Tool, registry
from datamill.models.base import faults
from documents.bundle import Bundle
from llm.messages import Usage
from store.errors import StorageDown
from workers.effects.files import embedding_for, sources_in
from workers.effects.scope import Scope
from workers.keeper import Lease

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.1


def call_tool(effect: CallTool, scope: Scope, performer: Callable[[Scope], Perform]) -> Returned:
    if not (tool := registry().get(effect.tool)):
        raise StepFailed(
            "unknown_tool", f"This worker has no tool {effect.tool}. Install it on every worker."
        )
    if scope.run.lost_leases and not tool.idempotent:
        message = f"A worker stopped while it held this call, so {tool.name} may or may not have acted."
        raise StepFailed("outcome_unknown", f"{message} Find out before calling it again.")
    breaker, name = scope.services.breaker, f"tool:{tool.name}"
    if tool.cost_usd:
        scope.purse.reserve(tool.cost_usd)
    if seconds := breaker.admit(name):
        raise StepFailed("tool_unavailable", f"{tool.name} keeps failing, and is rested for {seconds:.0f} s.")
    scope.purse.pay(Usage(cost_usd=tool.cost_usd))
    try:
        result = _result(tool, _finished(tool, effect.arguments, scope, performer))
    except StepFailed as failed:
        if failed.error.code in ("tool_error", "tool_timeout", "bad_result") and tool.has_breaker:
            breaker.failed(name)
        raise
    breaker.succeeded(name)
    return Returned(value=result.model_dump(mode="json"))


def _finished(
    tool: Tool, arguments: dict[str, Any], scope: Scope, performer: Callable[[Scope], Perform]
) -> Future[Any]:
    """Python cannot stop a thread. When we give up on one, only its effects are stopped."""
    call, inner = Future[Any](), replace(scope, lease=Lease())

    def work() -> None:
        try:
            assert tool.function
            call.set_result(tool.function(tool.parse(arguments), performer(inner)))
        except BaseException as error:
            call.set_exception(error)

    threading.Thread(target=work, name=f"tool {tool.name}", daemon=True).start()
    deadline = time.monotonic() + tool.timeout_seconds
    try:
        while wait([call], LOOK_SECONDS).not_done:
            scope.lease.check()
            if time.monotonic() > deadline:
                message = (
                    f"{tool.name} gave no result in {tool.timeout_seconds:g} s. It may still have acted."
                )
                raise StepFailed("tool_timeout", message)
    finally:
        inner.lease.stop("cancelled")
    return call


def _result(tool: Tool, call: Future[Any]) -> BaseModel:
    match error := call.exception():
        case BadArguments():
            raise StepFailed("bad_arguments", str(error))
        case StepFailed() | StorageDown():
            raise error
        case BaseException():
            # Its message may hold the operator's addresses or keys, so users are not shown it.
            log.error("The tool %s failed", tool.name, exc_info=error)
            raise StepFailed(
                "tool_error", f"{tool.name} raised {type(error).__name__}. See the worker's log."
            )
    try:
        given = call.result()
        return tool.result.model_validate(
            dict(given) if isinstance(given, BaseModel) else given, by_name=True
        )
    except ValidationError as invalid:
        raise StepFailed(
            "bad_result", f"{tool.name} gave a result that breaks its schema. {faults(invalid)}"
        ) from None


def search_passages(effect: SearchPassages, scope: Scope) -> Excerpts:
    found = passages.Excerpts(effect.query, sources_in(scope), embedding_for(scope)).best(effect.count)
    return Excerpts(excerpts=[Excerpt(file=each.name, page=each.page, text=text) for each, text in found])


def read_pages(effect: ReadPages, scope: Scope) -> Excerpts:
    source = next((each for each in sources_in(scope) if each.name == effect.file), None)
    if not source or not source.bundle:
        raise BadArguments(f"The run has no readable file named {effect.file!r}.")
    if not all(1 <= number <= source.description.pages for number in effect.pages):
        raise BadArguments(f"{effect.file} has {source.description.pages} page(s) of text.")
    with Bundle(source.bundle) as bundle:
        pages = [bundle.pages(number - 1, 1)[0] for number in effect.pages]
    return Excerpts(
        excerpts=[
            Excerpt(file=effect.file, page=page.number, text=page.text or f"[no text] {page.reason or ''}")
            for page in pages
        ]
    )
