"""Datamill, LangGraph and DBOS in turns, on one Postgres and one scripted model: `python -m bench.peers`."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from operator import sub
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.measuring import own_service, spread
from bench.sandbox import write_sales
from bench.sides.steps import STEPS
from tests.kit.analyst import code, final, role_of, route, step, verdict
from tests.kit.model_server import Call
from tests.kit.stack import Service, User, clean_environment

IN_FLIGHT = 500
READ = "import pandas as pd\nsales = pd.read_csv('sales.csv')\n"
TOTALS = f"{READ}totals = sales.groupby('region')['amount'].sum().round(2)\nprint(totals)\n"
CHART = "import matplotlib.pyplot as plt\ntotals.plot.bar()\nplt.savefig('chart.png')\n"
SCRIPTS = [
    f"{READ}print(sales.dtypes, len(sales))\n",
    TOTALS,
    f"{TOTALS}{CHART}result = totals.reset_index()\n",
]


def three_rounds(call: Call, scripts: list[str] = SCRIPTS) -> str:
    planned = len(re.findall(r"(?m)^\d+\. ", call.body_text.partition("<plan>")[2].partition("</plan>")[0]))
    return {
        "planner": step(f"Take step {planned + 1}."),
        "coder": code(scripts[planned - 1]),
        "verifier": verdict() if planned == 3 else verdict("insufficient", "A step is missing."),
        "router": route(),
        "finalizer": final("{result}", "It adds the amounts of each region."),
    }[role_of(call.body_text)]


def cpu_seconds(*pids: int) -> float:
    """Of these processes and their descendants, the ended ones included."""
    total = 0.0
    for root in map(psutil.Process, pids):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total


class Side(NamedTuple):
    process: subprocess.Popen[str]
    pids: list[int]

    def do(self, count: int, in_flight: int) -> tuple[float, float]:
        """Its wall and CPU seconds."""
        cpu, started = cpu_seconds(*self.pids), time.perf_counter()
        print(count, in_flight, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n", self.process.args
        wall, cpu = time.perf_counter() - started, cpu_seconds(*self.pids) - cpu
        print(f"  {self.process.args[-1]}: {count} run(s), {wall:.1f} s, CPU {cpu:.1f} s", file=sys.stderr)
        return wall, cpu


@contextmanager
def sides(service: Service, user: User, work: str, names: list[str], cwd: str) -> Iterator[dict[str, Side]]:
    stack, found = service.stack, {}
    environment = clean_environment(
        **service.model.environment, DATAMILL_URL=service.url, DATAMILL_TOKEN=user.key
    )
    environment |= {"DATABASE_URL": stack.environment["DATABASE_URL"], "no_proxy": "127.0.0.1"}
    environment["PYTHONPATH"] = str(Path(__file__).parents[1])
    postgres = stack.servers["postgres"].child.pid
    ours = [postgres, stack.servers["redis"].child.pid, *(each.pid for each in stack.processes.values())]
    with ExitStack() as running:
        for name in names:
            python = [sys.executable, "-m", *(["gevent.monkey", "--module"] if name == "raw" else [])]
            command, pipe = [*python, f"bench.sides.{work}", name], subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment, cwd=cwd)
            running.callback(process.kill)
            servers = {"datamill": ours, "bare": [], "raw": []}.get(name, [postgres])
            found[name] = Side(process, [process.pid, *servers])
            found[name].do(2, 2)  # It warms up, and makes its tables before the next one does.
        yield found


def steps(rounds: int, folder: str) -> None:
    names, runs = ["bare", "raw", "datamill", "langgraph", "dbos"], 2 * IN_FLIGHT
    costs: dict[str, list[float]] = {name: [] for name in names}
    with (
        own_service(think_slots=IN_FLIGHT) as service,
        sides(service, service.user(), "steps", names, folder) as each,
    ):
        for number in range(rounds + 1):
            for name, side in each.items():
                service.model.calls.clear()
                _, cpu = side.do(count := runs if number else 100, IN_FLIGHT)
                assert len(service.model.calls) == count * STEPS
                costs[name] += [1000 * cpu / count / STEPS] if number else []
    bare, raw = costs.pop("bare"), costs.pop("raw")
    net = {name: list(map(sub, totals, bare)) for name, totals in costs.items()}
    strict = net | {"datamill": list(map(sub, costs["datamill"], raw))}
    heads = f"Less the bare SDK call, {spread(bare, 2)} | Less its own, {spread(raw, 2)} for Datamill"
    print(f"| CPU ms a step | Total | {heads} |\n|---|---|---|---|")
    for name in costs:
        print(f"| {name} | {' | '.join(spread(each[name], 2) for each in (costs, net, strict))} |")
    print(
        f"| Best peer / Datamill | {_lead(costs):.2f} | {_lead(net):.2f} | {_lead(strict):.2f} |\n",
        flush=True,
    )


def analyses(rounds: int, folder: str) -> None:
    names, cores = ["datamill", "cold", "jupyter"], len(os.sched_getaffinity(0))
    many, one = ({name: [] for name in names} for _ in range(2))
    with own_service(compute_slots=cores) as service:
        user, service.model.respond = service.user(), three_rounds
        write_sales(sales := Path(folder, "sales.csv"), 10_000)
        user.describe(user.upload(sales)[0].id)
        with sides(service, user, "analyses", names, folder) as each:
            for _ in range(rounds):
                for name, side in each.items():
                    count = (20 if name == "datamill" else 4) * cores
                    many[name].append(side.do(count, 2 * cores)[0] / count)
                    one[name] += [side.do(1, 1)[0] for _ in range(2)]
    print("| 3-round analyses | Runs a second | One alone, seconds |\n|---|---|---|")
    for name in names:
        print(f"| {name} | {spread([1 / each for each in many[name]], 2)} | {spread(one[name], 2)} |")
    print(f"| Datamill's lead over the best peer | {_lead(many):.2f} | {_lead(one):.2f} |\n", flush=True)


def _lead(costs: dict[str, list[float]]) -> float:
    medians = {name: statistics.median(each) for name, each in costs.items()}
    ours = medians.pop("datamill")
    return min(medians.values()) / ours


def main() -> None:
    parts = {"steps": steps, "analyses": analyses}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in [parts[given.only]] if given.only else parts.values():
            part(given.rounds, folder)


if __name__ == "__main__":
    main()
