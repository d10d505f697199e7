"""Performs a step's effects, and keeps each with its response for the journal."""

import time
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from agents import batch, effects
from agents.effects import Effect, Response, StepFailed
from agents.recipes.running import BindRecipe
from agents.tools.builtin import ReadPages, SearchPassages
from agents.tools.call import CallTool
from config.tracing import span
from datamill.models.runs import Call
from llm.messages import Reply
from sandbox import Cancelled
from store.encoding import encoded
from workers.effects import batches, extraction, files, memory, model, runs, tools
from workers.effects.scope import Scope

HANDLERS: dict[type[Effect[Any]], Callable[[Any, Scope], BaseModel]] = {
    effects.AskModel: model.ask_model,
    effects.DescribeFiles: files.describe_files,
    effects.RunScript: files.run_script,
    effects.ReadRun: runs.read_run,
    effects.ReadChildren: runs.read_children,
    effects.ReadClock: runs.read_clock,
    effects.ReplayRun: runs.replay_run,
    batch.EnlistFiles: batches.enlist_files,
    batch.NextWave: batches.next_wave,
    batch.ParseItems: batches.parse_items,
    effects.ReadAllowance: model.read_allowance,
    CallTool: lambda effect, scope: tools.call_tool(effect, scope, Journalled),
    ReadPages: tools.read_pages,
    SearchPassages: tools.search_passages,
    BindRecipe: files.bind_recipe,
    **extraction.HANDLERS,
    **memory.HANDLERS,
}


class Journalled:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.calls: list[Call] = []

    def __call__(self, effect: Effect[Response], /) -> Response:
        self._scope.services.keeper.confirm(self._scope.lease)
        call = Call(effect=type(effect).__name__, request=effect.model_dump(mode="json"))
        self.calls.append(call)
        started = time.monotonic()
        try:
            with span(call.effect) as attributes:
                response = HANDLERS[type(effect)](effect, self._scope)
                attributes |= _usage_of(response) if isinstance(response, Reply) else {}
            call.response = from_json(encoded(response))
        except StepFailed as failed:
            call.error = failed.error
            raise
        except Cancelled:
            self._scope.lease.check()
            raise
        finally:
            call.seconds = round(time.monotonic() - started, 4)
        # The phase gets what the journal keeps, so that a replay sees just the same.
        return effect.parse(call.response)


def _usage_of(reply: Reply) -> dict[str, Any]:
    return {
        "gen_ai.response.model": reply.model,
        "gen_ai.usage.input_tokens": reply.usage.prompt_tokens,
        "gen_ai.usage.output_tokens": reply.usage.output_tokens,
        "datamill.cost_usd": reply.usage.cost_usd,
    }
