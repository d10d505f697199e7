"""Small kinds of run that exercise the engine. Test stacks load them as a plugin."""

import os
import signal
from pathlib import Path

from pydantic import BaseModel

from agents.effects import AskModel, ReadChildren
from agents.kinds import register
from agents.machine import Ask, Child, Finish, Go, Kind, Phase, Spawn, Wait
from workers.broker import Broker

CRASH_BEFORE_PUBLISH = "crash-before-publish"


class Chat(BaseModel):
    """Asks the model `turns` times, and then ends, unless it is told to do something else first."""

    name: str
    turns: int = 1
    first: str = "talk"
    replies: list[str] = []


def begin(state, ports):
    if state.first == "ask":
        return Ask(reason="approval", message="May I?", then="talk")
    if state.first == "wait":
        return Wait(seconds=0.5, reason="Not yet.", then="talk")
    if state.first == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if state.first == "raise":
        raise RuntimeError("a secret of the server")
    return Go(then="talk")


def talk(state, ports):
    body = " ".join([f"{state.name} turn {len(state.replies) + 1}", *ports.guidance])
    request = AskModel(role="chat", tier="standard", system="Chat.", body=body, max_tokens=1000)
    state.replies.append(ports.perform(request).text)
    return Go(then="talk") if len(state.replies) < state.turns else Finish(result={"replies": state.replies})


class Tree(BaseModel):
    children: list[Child]
    may_ask: bool = False
    at_once: int | None = None


def spawn(state, ports):
    return Spawn(**dict(state), then="gather")


def gather(state, ports):
    children = ports.perform(ReadChildren()).runs
    return Finish(result={"children": [[child.status, child.result] for child in children]})


class Greeting(BaseModel):
    """Version 1 called this field `who`."""

    name: str


def greet(state, ports):
    return Finish(result={"greeting": f"Hello, {state.name}"})


def _kind(name, state, *phases, **options):
    named = {phase.__name__: Phase("think", phase) for phase in phases}
    register(Kind(name=name, state=state, phases=named, title=lambda _: name, **options))


_kind("chat", Chat, begin, talk)
_kind("tree", Tree, spawn, gather)
_kind("greeting", Greeting, greet, upgrades=[lambda old: {"name": old["who"]}])


def _publish_or_crash(broker, told, publish=Broker.publish):
    """A file in the home makes the next process that has committed events die before it tells of them."""
    told = list(told)
    if told and (home := os.environ.get("DATAMILL_HOME")):
        try:
            (Path(home) / CRASH_BEFORE_PUBLISH).unlink()
        except FileNotFoundError:
            pass
        else:
            os.kill(os.getpid(), signal.SIGKILL)
    publish(broker, told)


Broker.publish = _publish_or_crash
