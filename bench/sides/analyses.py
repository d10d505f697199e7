"""The analysis loop over sales.csv in the working directory. The peers' scripts run unconfined."""

import asyncio
import base64
import os
import re
import sys
import tempfile
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypedDict

from bench.sides import checkpoints, complete, serve, serve_datamill

QUESTION = "What did each region sell? Chart it."

Execute = Callable[[str], Awaitable[str]]


@asynccontextmanager
async def cold(folder: str) -> AsyncIterator[Execute]:
    async def execute(code: str) -> str:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(sys.executable, "-c", code, cwd=folder, stdout=pipe)
        return (await process.communicate())[0].decode()

    yield execute


@asynccontextmanager
async def jupyter(folder: str) -> AsyncIterator[Execute]:
    from jupyter_client.manager import start_new_async_kernel

    async def execute(code: str) -> str:
        printed: list[str] = []
        await client.execute_interactive(
            code, output_hook=lambda told: printed.append(told["content"].get("text", ""))
        )
        return "".join(printed)

    manager, client = await start_new_async_kernel(cwd=folder)
    try:
        yield execute
    finally:
        client.stop_channels()
        await manager.shutdown_kernel(now=True)


async def langgraph(executor: Any) -> None:
    from langgraph.graph import END, START, StateGraph

    class State(TypedDict, total=False):
        plan: list[str]
        code: str
        output: str
        verdict: str
        answer: str

    described = "".join(Path("sales.csv").read_text().splitlines(keepends=True)[:6])

    async def ask(role: str, state: State, tag: str, charts: Any = ()) -> str:
        plan = "".join(f"{number}. {step}\n" for number, step in enumerate(state["plan"], 1))
        text = f"Role: {role}\n{QUESTION}\n<plan>\n{plan}</plan>\n{state.get('code')}\n{state.get('output')}"
        sources = ({"type": "base64", "media_type": "image/png", "data": each} for each in charts)
        content = [*({"type": "image", "source": each} for each in sources), {"type": "text", "text": text}]
        return re.search(f"<{tag}>(.*)</{tag}>", await complete(described, content), re.DOTALL)[1]

    async def plan(state: State) -> State:
        return {"plan": [*state["plan"], await ask("planner", state, "step")]}

    async def code(state: State) -> State:
        return {"code": await ask("coder", state, "code")}

    async def execute(state: State, runtime: Any) -> State:
        return {"output": await runtime.context["execute"](state["code"])}

    async def verify(state: State, runtime: Any) -> State:
        charts = [
            base64.b64encode(each.read_bytes()).decode() for each in runtime.context["folder"].glob("*.png")
        ]
        return {"verdict": await ask("verifier", state, "verdict", charts)}

    async def route(state: State) -> None:
        await ask("router", state, "route")

    async def finalize(state: State) -> State:
        return {"answer": await ask("finalizer", state, "answer")}

    builder = StateGraph(State).add_sequence([plan, code, execute, verify]).add_node(route).add_node(finalize)
    builder.add_conditional_edges(
        "verify", lambda state: "finalize" if state["verdict"] == "sufficient" else "route"
    )
    builder.add_edge(START, "plan").add_edge("route", "plan").add_edge("finalize", END)

    async def one_run() -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "sales.csv").symlink_to(Path("sales.csv").resolve())
            async with executor(folder) as run:
                thread = {"configurable": {"thread_id": uuid.uuid4().hex}}
                context = {"execute": run, "folder": Path(folder)}
                ended = await graph.ainvoke({"plan": []}, thread, context=context, durability="sync")
            assert (len(ended["plan"]), Path(folder, "chart.png").exists()) == (3, True)

    os.environ |= {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}
    async with checkpoints() as saver:
        graph = builder.compile(saver)
        await serve(one_run)


def datamill() -> None:
    def check(run: Any) -> None:
        assert (run.stop_reason, run.usage.rounds, len(run.result["artifacts"])) == ("verified", 3, 1), run

    serve_datamill(lambda client: client.ask(QUESTION), check)


if __name__ == "__main__":
    executor = {"cold": cold, "jupyter": jupyter}.get(sys.argv[1])
    asyncio.run(langgraph(executor)) if executor else datamill()
