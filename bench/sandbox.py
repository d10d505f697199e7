"""Times scripts in the sandbox against a cold `python script.py`. Run as `python -m bench.sandbox`."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from sandbox import Sandbox
from sandbox.models import Limits

GROUPBY = """
import pandas as pd
totals = pd.read_csv("sales.csv").groupby("region")["amount"].sum().round(2)
print(totals.to_dict())
result = totals
"""
CHART = f"""{GROUPBY}
import matplotlib.pyplot as plt
totals.plot.bar(title="Sales by region")
plt.savefig("chart.png")
"""
CASES = [
    ("small script", GROUPBY, 10_000),
    ("with a chart", CHART, 10_000),
    ("large CSV", GROUPBY, 3_300_000),
]


def write_sales(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    sales = {
        "order": np.arange(rows) + 10**9,
        "region": random.choice(["north", "south", "east", "west"], rows),
        "product": random.choice([f"item{number}" for number in range(100, 200)], rows),
        "amount": random.uniform(1, 500, rows).round(2),
    }
    pd.DataFrame(sales).to_csv(path, index=False)


def cold(folder: Path) -> str:
    return subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True)


def confined(sandbox: Sandbox, code: str, folder: Path) -> str:
    with sandbox.run(code, {"sales.csv": folder / "sales.csv"}, Limits()) as execution:
        if execution.error:
            sys.exit(f"The script failed in the sandbox: {execution.error.message}")
        return execution.stdout


def race(runners: list[Callable[[], str]], rounds: int) -> list[list[float]]:
    """Milliseconds for each runner, taken in turns after a warm-up that also compares their output."""
    if len({run() for run in runners}) != 1:
        sys.exit("The two ways of running the script printed different results.")
    times: list[list[float]] = [[] for _ in runners]
    for _ in range(rounds):
        for run, taken in zip(runners, times, strict=True):
            started = time.perf_counter()
            run()
            taken.append((time.perf_counter() - started) * 1000)
    return times


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):,.0f} ({min(times):,.0f} to {max(times):,.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as name, Sandbox(Path(name) / "scratch", ["documents"]) as sandbox:
        folder = Path(name)
        print(f"Median ms (least to most) of {rounds} interleaved rounds, set-up and clean-up included")
        print(f"{'':24}{'cold python':>26}{'sandbox':>26}{'speed-up':>10}")
        for label, code, rows in CASES:
            write_sales(folder / "sales.csv", rows)
            (folder / "script.py").write_text(code)
            title = f"{label}, {(folder / 'sales.csv').stat().st_size / 1e6:.1f} MB"
            slow, fast = race([partial(cold, folder), partial(confined, sandbox, code, folder)], rounds)
            ratio = statistics.median(slow) / statistics.median(fast)
            print(f"{title:24}{spread(slow):>26}{spread(fast):>26}{ratio:>9.1f}x", flush=True)


if __name__ == "__main__":
    main()
