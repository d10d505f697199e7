"""An operator's tools for tests, and their installation through entry points."""

import os
import signal
import time
import tomllib
from pathlib import Path

from pydantic import BaseModel

from agents.tools.registry import BadArguments, tool

EXAMPLE = Path(__file__).parents[2] / "examples" / "tools"


class Order(BaseModel):
    """Each call adds a line to `log`, and then does what `acts` says for that call, or for the last."""

    log: Path
    acts: list[str] = ["work"]


class Done(BaseModel):
    calls: int


def obey(order):
    with order.log.open("a") as log:
        log.write("called\n")
    calls = len(order.log.read_text().split())
    match order.acts[min(calls, len(order.acts)) - 1]:
        case "raise":
            raise ConnectionError("postgres://operator:hunter2@ledger")
        case "complain":
            raise BadArguments("There is no such account.")
        case "hang":
            time.sleep(20)
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case "lie":
            return {"calls": "many"}
    return Done(calls=calls)


@tool(scope="ledger", idempotent=True, timeout_seconds=0.5, queue="think")
def look_up(arguments: Order, perform) -> Done:
    return obey(arguments)


@tool(scope="ledger", cost_usd=0.25, timeout_seconds=0.5)
def pay(arguments: Order, perform) -> Done:
    return obey(arguments)


@tool(scope="ledger")
def fragile(arguments: Order, perform) -> Done:
    return obey(arguments)


def install(folder):
    """A folder for PYTHONPATH, in which these tools and the example's look installed."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    entries = {name: f"{__name__}:{name}" for name in ("look_up", "pay", "fragile")}
    lines = (f"{name} = {at}\n" for name, at in (entries | project["entry-points"]["datamill.tools"]).items())
    (record := folder / "tools-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: tools\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[datamill.tools]\n{''.join(lines)}")
    return os.pathsep.join([str(folder), str(EXAMPLE)])
