"""A step that is one model call, and the kind of child run that makes such a call beside others."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.effects import AskModel, Perform, ReadClock
from agents.machine import Finish, Kind, Outcome, Phase, Ports, always
from agents.roles import Malformed, consult


class Branch(BaseModel):
    name: str
    request: AskModel


def write(perform: Perform, request: AskModel, guidance: Sequence[str]) -> str:
    if guidance:
        body = "\n".join([request.body, "", "The person in charge adds this, which comes first:", *guidance])
        request = request.model_copy(update={"body": body})
    return consult(perform, request, _not_blank)


def _not_blank(reply: str) -> str:
    if not reply.strip():
        raise Malformed("It is empty.")
    return reply


def call(state: Branch, ports: Ports) -> Outcome:
    started_at = ports.perform(ReadClock()).now.isoformat()
    return Finish(
        result={"output": write(ports.perform, state.request, ports.guidance), "started_at": started_at}
    )


BRANCH = Kind(
    name="branch",
    state=Branch,
    phases={"call": Phase("think", call)},
    title=lambda state: state.name,
    needs_model=always,
)
