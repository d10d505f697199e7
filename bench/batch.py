"""Batches of generated PDF invoices, through the SDK and the real stack: `python -m bench.batch`."""

import argparse
import json
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from bench.invoices import reply_for, write_invoices
from bench.measuring import own_service, peak_megabytes, seconds, spread
from datamill.models.runs import Run
from tests.kit.model_server import Delay
from tests.kit.stack import Service, User
from tests.kit.waiting import until

SCHEMA = Path(__file__).parents[1] / "examples" / "invoices" / "invoice.json"
EXTRACT = {"type": "extract", "schema": json.loads(SCHEMA.read_text())}
MODEL_SECONDS = 4
SLOTS = 25


def invoices(folder: Path, count: int) -> dict[Path, dict]:
    pile = Path(tempfile.mkdtemp(dir=folder))
    return {pile / name: data for name, data in write_invoices(pile, count, seed=count).items()}


def check(user: User, run: Run, right: dict[Path, dict]) -> None:
    found = {Path(item.file).name: (item.status, item.data["total"]) for item in user.items(run.id)}
    assert found == {path.name: ("succeeded", data["total"]) for path, data in right.items()}


@cache
def _converter():
    from markitdown import MarkItDown

    return MarkItDown()


def _convert(path: Path) -> str:
    return json.dumps({"file": path.name, "text": _converter().convert(path).markdown}) + "\n"


def parsing(folder: Path, rounds: int) -> None:
    """Both sides are started and warm. Ours has a new workspace each time, so nothing is cached."""
    piles = {"one-page invoices": list(invoices(folder, 1000))}
    if corpus := os.environ.get("DATAMILL_CORPUS"):
        piles["real multi-page PDFs"] = sorted(Path(corpus, "files", "icdar2013").glob("*.pdf"))
    out, cores = folder / "parsed.jsonl", len(os.sched_getaffinity(0))
    print("| Parse | Datamill, files/s | markitdown pool, files/s | Ratio |\n|---|---|---|---|")
    with own_service() as service, ProcessPoolExecutor(cores, get_context("spawn")) as pool:

        def ours(paths: list[Path]) -> None:
            user = service.user()
            run = user.finish(user.batch({"type": "parse"}, user.upload(*paths)))
            assert (run.result["total"], run.result["failed"]) == (len(paths), 0)
            user.export(run.id, out)

        def theirs(paths: list[Path]) -> None:
            with out.open("w") as file:
                file.writelines(pool.map(_convert, paths, chunksize=1 + len(paths) // 100))

        for name, paths in piles.items():
            ours(paths[:8]), theirs(paths[:8])
            rates = [[len(paths) / seconds(side, paths) for side in (ours, theirs)] for _ in range(rounds)]
            columns = [*map(list, zip(*rates, strict=True)), [own / other for own, other in rates]]
            print(f"| {len(paths):,} {name} | {' | '.join(map(spread, columns))} |", flush=True)


def growth(folder: Path, usual: int) -> None:
    print("\n| Extract | ms a file | Peak MB: compute, think, web | Kept a file |\n|---|---|---|---|")
    for count in (usual, 10 * usual):
        right = invoices(folder, count)
        with own_service() as service, peak_megabytes(service) as peaks:
            user, started = service.user(), time.perf_counter()
            service.model.respond = lambda call: reply_for(call.text)
            run = user.finish(user.batch(EXTRACT, user.upload(*right)))
            user.export(run.id, folder / "invoices.xlsx")
            taken = time.perf_counter() - started
            check(user, run, right)
            kept = _kept(service, count)
        memory = ", ".join(f"{peak:.0f}" for peak in peaks.values())
        print(f"| {count:,} files | {1000 * taken / count:.1f} | {memory} | {kept} |", flush=True)


def _kept(service: Service, count: int) -> str:
    tables = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    ((rows, blobs),) = service.sql(f"SELECT ({tables}) AS rows, (SELECT sum(size) FROM blobs) AS blobs")
    return f"{rows / count / 1000:.0f} kB in Postgres, {blobs / count / 1000:.0f} kB of blobs"


def _read_beforehand(service: Service, right: dict[Path, dict]) -> User:
    user = service.user()
    user.finish(user.batch({"type": "parse"}, user.upload(*right)))
    service.model.calls.clear()
    return user


def _add_worker(service: Service) -> None:
    number = 1 + sum(name.startswith("think") for name in service.stack.processes)
    service.stack.add(f"think-{number}", "worker", "think")
    until(lambda: len(service.sql("SELECT 1 FROM workers WHERE queue = 'think'")) == number)


def _in_flight(service: Service) -> int:
    return sum(call.ended is None for call in service.model.calls)


def scaling(folder: Path, count: int) -> None:
    right = invoices(folder, count)
    print(f"\n| {count:,} files, {MODEL_SECONDS} s model, {SLOTS} slots a worker | |\n|---|---|")
    with own_service(think_slots=SLOTS) as service:
        service.model.respond = lambda call: Delay(MODEL_SECONDS, reply_for(call.text))

        def rate() -> float:
            user, started = _read_beforehand(service, right), time.perf_counter()
            run = user.finish(user.batch(EXTRACT))
            taken = time.perf_counter() - started
            check(user, run, right)
            return count / taken

        print(f"| 1 worker | {(alone := rate()):.1f} files/s |", flush=True)
        for _ in range(3):
            _add_worker(service)
        print(f"| 4 workers | {(four := rate()):.1f} files/s: {four / alone:.2f}x |", flush=True)

        user = _read_beforehand(service, right)
        run = user.batch(EXTRACT)
        until(lambda: len(service.model.calls) > 4 * SLOTS)
        _add_worker(service)
        waited = seconds(until, lambda: _in_flight(service) > 4 * SLOTS)
        print(f"| A fifth, added in mid-batch | has work {waited:.1f} s after it is up |", flush=True)
        service.stack.processes["think-1"].kill()
        check(user, user.finish(run), right)
        print(f"| Then one is killed | all files right, {len(service.model.calls) - count} calls repeated |")


def main() -> None:
    parts = {"parsing": (parsing, 3), "growth": (growth, 1000), "scaling": (scaling, 1000)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--size", type=int, help="rounds of parsing, or else files")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part, size in [parts[given.only]] if given.only else parts.values():
            part(Path(folder), given.size or size)


if __name__ == "__main__":
    main()
