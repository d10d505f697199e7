"""Requests and tokens a minute for each model, counted across all workers."""

from llm.shared import SharedState

ANY_WAIT_SECONDS = 1e9


class Limits:
    def __init__(self, shared: SharedState, requests: int | None, tokens: int | None) -> None:
        self._shared = shared
        self._per_minute = {"requests": requests, "tokens": tokens}

    def take(self, model: str, tokens: int, patience: float) -> float:
        """Book a request and return the seconds until its turn. If that exceeds `patience`, book nothing."""
        return self._change(model, patience, requests=1, tokens=tokens)

    def correct(self, model: str, tokens: int) -> None:
        """Count the tokens that a request used beyond those booked, or give back a negative number."""
        self._change(model, ANY_WAIT_SECONDS, tokens=tokens)

    def _change(self, model: str, patience: float, **amounts: int) -> float:
        shares = {
            f"datamill:limit:{model}:{unit}": amount / limit
            for unit, amount in amounts.items()
            if (limit := self._per_minute[unit])
        }
        return (
            self._shared.run("limit", list(shares), patience * 1000, *shares.values()) / 1000 if shares else 0
        )
