"""How fast tables are read, beside pandas, and how time and memory grow: `python -m bench.tables`."""

import argparse
import contextlib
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

from documents import load_table
from documents.reading import read_to

ROWS_PER_MB = 14_000
# Peak memory comes from VmHWM, as ru_maxrss would start from the parent's. The limit is the sandbox's least.
READ_ALONE = """
import re, resource, sys, time
from pathlib import Path
import documents.preload
from documents.bundle import Bundle
from documents.reading import read_to
def memory(field):
    return int(re.search(field + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) << 10
resource.setrlimit(resource.RLIMIT_AS, (memory("VmSize") + (4 << 30),) * 2)
before, start = memory("VmRSS"), time.process_time()
read_to(sys.argv[1], "bundle")
seconds = time.process_time() - start
with Bundle("bundle") as bundle:
    assert not bundle.description.error, bundle.description.error
    print(seconds, memory("VmHWM") - before, bundle.description.tables[0].rows)
"""


def orders(rows: int, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "order": np.arange(rows) + seed * rows + 1,
            "day": pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 1000, rows), "D"),
            "customer": np.char.add("customer-", random.integers(0, 500_000, rows).astype(str)),
            "region": random.choice(["North", "South", "East", "West"], rows),
            "product": random.choice([f"Product {number}" for number in range(300)], rows),
            "units": random.integers(1, 500, rows),
            "price": random.integers(100, 1_000_000, rows) / 100,
            "discount": random.integers(0, 40, rows) / 100,
            "paid": random.random(rows) < 0.8,
        }
    )


def save(name: str, rows: int) -> str:
    if name.endswith(".xlsx"):
        orders(rows).to_excel(name, index=False)
        return name
    step = min(rows, 10 * ROWS_PER_MB)
    for part in range(rows // step):
        if name.endswith(".jsonl"):
            orders(step, part).to_json(name, orient="records", lines=True, date_format="iso", mode="a")
        else:
            orders(step, part).to_csv(name, index=False, header=part == 0, mode="a")
    return name


def summary(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.3f} s ({min(seconds):.3f} to {max(seconds):.3f})"


def compare(
    title: str, ours: Callable[[], pd.DataFrame], theirs: Callable[[], pd.DataFrame], runs: int
) -> None:
    """Runs alternate and count CPU time, so that other load on the machine matters little."""
    first, second = ours(), theirs()
    if first.shape != second.shape or not np.allclose(first["price"], second["price"]):
        raise SystemExit(f"{title}: the two results differ.")
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(runs):
        for load, taken in zip((ours, theirs), times, strict=True):
            start = time.process_time()
            load()
            taken.append(time.process_time() - start)
    ratio = statistics.median(times[1]) / statistics.median(times[0])
    print(f"{title}: Datamill {summary(times[0])}, pandas {summary(times[1])}, {ratio:.1f}x", flush=True)


def growth(name: str, runs: int) -> None:
    allocators = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "2"}
    command = [sys.executable, "-c", READ_ALONE, name]
    results = [subprocess.check_output(command, env=allocators).split() for _ in range(runs)]
    peak = statistics.median(int(result[1]) for result in results) / 1e6
    size, rows = Path(name).stat().st_size / 1e6, int(results[0][2])
    seconds = summary([float(result[0]) for result in results])
    print(f"{Path(name).suffix[1:]}, {size:.0f} MB, {rows:,} rows: {seconds}, peak {peak:.0f} MB", flush=True)


def speeds(csv: str, megabytes: int, runs: int) -> None:
    for rows in (1000, 10_000, 100_000):
        book = save(f"{rows}.xlsx", rows)
        loads = partial(load_table, book), partial(pd.read_excel, book, engine="openpyxl")
        compare(f"Workbook of {rows:,} rows, first load (target 5x)", *loads, runs)
    loads = partial(load_table, csv), partial(pd.read_csv, csv)
    compare(f"CSV of {megabytes} MB, first load", *loads, runs)
    Path(".readings").mkdir()
    read_to(csv, f".readings/{csv}")
    compare(f"CSV of {megabytes} MB, second load (target 2x)", *loads, runs)


def growths(csv: str, megabytes: int, runs: int) -> None:
    print("Reading, describing and caching a file at 1x and 10x, within 4 GiB of address space:", flush=True)
    growth(csv, runs)
    growth(save("10x.csv", 10 * megabytes * ROWS_PER_MB), runs)
    for suffix, rows in (("xlsx", 10_000), ("jsonl", 10 * ROWS_PER_MB)):
        for scale in (1, 10):
            growth(save(f"{scale}x.{suffix}", scale * rows), runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--megabytes", type=int, default=100, help="size of the smaller CSV (default: 100)")
    parser.add_argument("--only", choices=["speed", "growth"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print("CPU time: median (least to most). A first load also finds the layout and types.", flush=True)
        csv = save("1x.csv", options.megabytes * ROWS_PER_MB)
        if options.only != "growth":
            speeds(csv, options.megabytes, options.runs)
        if options.only != "speed":
            growths(csv, options.megabytes, min(options.runs, 3))


if __name__ == "__main__":
    main()
