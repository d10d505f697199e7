"""Times 8 sub-questions together against the slowest of them alone. Run as `python -m bench.research`.

The stack, the scripts and their charts are real. The model is scripted, and waits as a hosted one would.
"""

import argparse
import re
import statistics
import sys
import tempfile
from pathlib import Path

from bench.sandbox import write_sales
from datamill.models.runs import RunSummary
from tests.agents.research.scripted import asks, report
from tests.kit.analyst import LOAD, code, final, role_of, step, verdict
from tests.kit.model_server import Call, Delay
from tests.kit.stack import User, running_service

TARGET = 1.3
QUESTIONS = [f"What did item{number} sell in each region? Chart it." for number in range(101, 109)]
SECONDS = {"planner": 1.5, "coder": 4.0, "verifier": 2.0, "finalizer": 2.0, "generator": 3.0, "writer": 6.0}
SCRIPT = f"""{LOAD}import matplotlib.pyplot as plt
totals = sales[sales["product"] == "ITEM"].groupby("region")["amount"].sum().round(2)
totals.plot.bar()
plt.savefig("chart.png")
result = totals.reset_index()
"""


def respond(call: Call, latency: float) -> Delay:
    """Every sub-question waits equally long. That is the hardest case: all their scripts are due at once."""
    role, item = role_of(call.body_text), re.search("item[0-9]+", call.body_text)
    replies = {
        "generator": asks(*QUESTIONS),
        "planner": step(),
        "coder": code(SCRIPT.replace("ITEM", item[0] if item else "")),
        "verifier": verdict(),
        "finalizer": final("{result}", "It adds the amounts of each region."),
        "writer": report("Every item sells in every region [1, 2, 3, 4, 5, 6, 7, 8]."),
    }
    return Delay(SECONDS[role] * latency, replies[role])


def seconds(run: RunSummary) -> float:
    assert run.finished_at
    return (run.finished_at - run.created_at).total_seconds()


def alone(user: User, question: str) -> float:
    run = user.finish(user.ask(question))
    if run.stop_reason != "verified":
        sys.exit(f"An analysis ended as {run.stop_reason}: {run.error}")
    return seconds(run)


def together(user: User) -> tuple[float, float]:
    """From the end of the step that spawns to the start of the one that gathers; and the whole run."""
    run = user.finish(user.research("What sells where?", refinements=0))
    if run.stop_reason != "completed" or len(run.result["sub_questions"]) != len(QUESTIONS):
        sys.exit(f"The research ended as {run.stop_reason}: {run.error}")
    steps = {each.phase: each for each in user.steps(run.id)}
    between = (steps["gather"].started_at - steps["divide"].started_at).total_seconds()
    return between - steps["divide"].seconds, seconds(run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--latency", type=float, default=1, help="a factor on the model's waits")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as name,
        running_service(Path(name), embedding_model="/nonexistent") as service,
        service.user() as user,
    ):
        write_sales(sales := Path(name) / "sales.csv", 10_000)
        user.upload(sales)
        service.model.respond = lambda call: respond(call, 0)
        together(user)  # It warms the workers, and shows which sub-question is the slowest.
        slowest = max(QUESTIONS, key=lambda question: alone(user, question))
        service.model.respond = lambda call: respond(call, given.latency)
        rounds = [(alone(user, slowest), *together(user)) for _ in range(given.rounds)]
    one, eight, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"Median seconds of {given.rounds} interleaved rounds, with 2 compute slots")
    print(f"{'the slowest sub-question alone':44}{one:8.2f}")
    print(f"{'8 sub-questions, from spawn to join':44}{eight:8.2f}")
    print(f"{'the whole report, with generator and writer':44}{whole:8.2f}")
    print(f"{'ratio':44}{eight / one:8.2f}  ({'meets' if eight <= TARGET * one else 'MISSES'} {TARGET})")


if __name__ == "__main__":
    main()
