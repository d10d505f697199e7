"""Model calls: chosen, paid for in advance, and cut off when the step is."""

from functools import lru_cache, partial
from pathlib import Path

import gevent

from agents.effects import Allowance, AskModel, ReadAllowance, StepFailed
from llm.errors import ModelError
from llm.messages import Image, Prompt, Reply
from store import runs
from workers.effects.scope import Scope


class _CutOff(BaseException):
    """Not an Exception, which a provider's SDK would take for a failed connection."""


def ask_model(effect: AskModel, scope: Scope) -> Reply:
    gateway, chosen = scope.services.gateway, scope.run.model
    prompt = _prompt(effect, scope)
    try:
        # The run's other calls put this prefix in the standard model's cache, which may beat a cheap model.
        warm = gateway.route("standard", prompt, chosen)
        reply = _complete(scope, gateway.route(effect.tier, prompt, chosen, warm), prompt)
    except ModelError as error:
        scope.purse.pay(error.usage)
        raise StepFailed(error.code, str(error)) from None
    scope.purse.pay(reply.usage)
    return reply


def read_allowance(effect: ReadAllowance, scope: Scope) -> Allowance:
    run, gateway, worst = scope.run, scope.services.gateway, 0.0
    if effect.call:
        grown = effect.call.model_copy(
            update={"body": effect.call.body + "x " * (effect.more_characters // 2)}
        )
        try:
            prompt = _prompt(grown, scope)
            worst = gateway.worst_cost(gateway.route(grown.tier, prompt, run.model), prompt)
        except ModelError as error:
            raise StepFailed(error.code, str(error)) from None
    left = run.max_cost_usd - run.cost_usd
    if run.ancestors and not run.capped:
        root = scope.services.database.call(runs.get_run, run.ancestors[0])
        left = (root.budget.max_cost_usd or 0) - root.usage.cost_usd
    return Allowance(
        cost_usd=left - scope.purse.spending.cost_usd,
        steps=run.max_steps - run.steps,
        seconds=run.max_seconds - run.seconds,
        call_usd=worst,
    )


def _complete(scope: Scope, model: str, prompt: Prompt) -> Reply:
    gateway, lease = scope.services.gateway, scope.lease
    worst = gateway.worst_cost(model, prompt)
    scope.purse.reserve(worst)
    lease.check()
    caller = gevent.getcurrent()

    def cut_off() -> None:
        if lease.on_stop is stop:  # The call may have ended while this waited for its turn.
            caller.throw(_CutOff)

    lease.on_stop = stop = partial(gevent.get_hub().loop.run_callback, cut_off)
    try:
        return gateway.complete(model, prompt)
    except _CutOff:
        scope.purse.forfeit(worst)
        lease.check()
        raise
    finally:
        lease.on_stop = None


def _prompt(effect: AskModel, scope: Scope) -> Prompt:
    def path(sha256: str) -> Path:
        return scope.services.blobs.path(scope.run.workspace_id, sha256)

    images = [
        Image(media_type=each.media_type, data=path(each.sha256).read_bytes()) for each in effect.images
    ]
    prefix = _text(path(effect.context)) if effect.context else ""
    return Prompt(
        system=effect.system, prefix=prefix, body=effect.body, images=images, max_tokens=effect.max_tokens
    )


@lru_cache(maxsize=64)
def _text(blob: Path) -> str:
    return blob.read_bytes().decode()
