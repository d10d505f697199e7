"""A sequence of ten model calls, each of which is given the last one's output and is committed."""

import asyncio
import os
import sys
import uuid
from typing import Any, TypedDict

from bench.sides import MODEL, checkpoints, complete, serve, serve_datamill

STEPS = 10
ACCESS = ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
SYSTEM = "You carry out one step of a workflow."


def task(number: int, earlier: str) -> str:
    return f"{earlier}\n\nYour task:\nStep {number}."


async def step(number: int, earlier: str) -> str:
    return await complete(SYSTEM, task(number, earlier))


async def bare() -> None:
    async def one_run() -> None:
        output = ""
        for number in range(STEPS):
            output = await step(number, output)

    await serve(one_run)


def raw() -> None:
    """The SDK call as Datamill makes it: under gevent, and without the SDK's own parsing of the reply."""
    from gevent.pool import Pool

    from config.models import ModelSettings
    from llm.messages import Prompt
    from llm.providers import load

    provider = load("anthropic", ModelSettings(**{name.lower(): os.environ[name] for name in ACCESS}))

    def one_run(_: int) -> None:
        output = ""
        for number in range(STEPS):
            prompt = Prompt(system=SYSTEM, prefix="", body=task(number, output), max_tokens=8000)
            output = provider.send(MODEL, prompt).text

    for line in sys.stdin:
        count, in_flight = map(int, line.split())
        Pool(in_flight).map(one_run, range(count))
        print("done", flush=True)


async def langgraph() -> None:
    from langgraph.graph import START, StateGraph

    class State(TypedDict):
        output: str

    def node(number: int) -> tuple[str, Any]:
        async def work(state: State) -> State:
            return {"output": await step(number, state["output"])}

        return f"step{number}", work

    async with checkpoints() as saver:
        builder = StateGraph(State).add_sequence([node(number) for number in range(STEPS)])
        graph = builder.add_edge(START, "step0").compile(saver)

        async def one_run() -> None:
            thread = {"configurable": {"thread_id": uuid.uuid4().hex}}
            assert (await graph.ainvoke({"output": ""}, thread, durability="sync"))["output"] == "ok"

        await serve(one_run)


async def dbos() -> None:
    from dbos import DBOS

    DBOS(config={"name": "bench", "system_database_url": os.environ["DATABASE_URL"], "log_level": "ERROR"})
    durable_step = DBOS.step()(step)

    @DBOS.workflow()
    async def one_run() -> None:
        output = ""
        for number in range(STEPS):
            output = await durable_step(number, output)
        assert output == "ok"

    DBOS.launch()
    await serve(one_run)


def datamill() -> None:
    def check(run: Any) -> None:
        assert run.result["output"] == "ok", run.error

    steps = [
        {"id": f"s{number}", "name": f"S{number}", "prompt": f"Step {number}."} for number in range(STEPS)
    ]
    serve_datamill(lambda client: client.workflow({"pattern": "sequence", "steps": steps}), check)


if __name__ == "__main__":
    side = {"bare": bare, "langgraph": langgraph, "dbos": dbos}.get(sys.argv[1])
    asyncio.run(side()) if side else {"raw": raw, "datamill": datamill}[sys.argv[1]]()
