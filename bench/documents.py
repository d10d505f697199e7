"""How fast PDFs are read, beside markitdown, and how time and memory grow: `python -m bench.documents`.

Our side is the whole of `read_to`: text, word boxes, typed tables, description and bundle.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pypdfium2
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Table

from documents import reading
from documents.bundle import Bundle

SENTENCE = "the customer agreed to delivery within thirty days of payment and subject to a quarterly review"
MEASURED = """
import re, sys, time, documents.preload, documents.reading
peak = lambda: int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
before, start = peak(), time.perf_counter()
documents.reading.read_to(*sys.argv[1:])
print(time.perf_counter() - start, peak() - before)
"""


def page(chance: random.Random, paragraphs: int, rows: int) -> Iterator[Flowable]:
    style = getSampleStyleSheet()["BodyText"]
    for _ in range(paragraphs):
        yield Paragraph(" ".join(chance.choices(SENTENCE.split(), k=80)), style)
    if rows:
        body = [
            [chance.choice(SENTENCE.split()), *(f"{chance.uniform(1, 9999):,.2f}" for _ in range(4))]
            for _ in range(rows)
        ]
        grid = [("GRID", (0, 0), (-1, -1), 0.5, "black")] * chance.randrange(2)
        yield Table([["Item", "North", "East", "South", "West"], *body], style=grid)
    yield PageBreak()


def generate(path: Path, pages: int, table_share: float) -> Path:
    chance = random.Random(path.name)
    shapes = [(3, 15) if chance.random() < table_share else (6, 0) for _ in range(pages)]
    SimpleDocTemplate(str(path)).build([part for shape in shapes for part in page(chance, *shape)])
    return path


def piles(folder: Path) -> Iterator[tuple[str, list[Path]]]:
    yield "prose, one file", [generate(folder / "prose.pdf", 40, 0)]
    yield "report, a table on every third page", [generate(folder / "report.pdf", 40, 1 / 3)]
    yield "one-page files with a table each", [generate(folder / f"{n}.pdf", 1, 1) for n in range(30)]
    if corpus := os.environ.get("DATAMILL_CORPUS"):
        # markitdown reads nothing from a scan.
        yield "corpus", [path for path in sorted(Path(corpus).rglob("*.pdf")) if path.parent.name != "scans"]


def check(out: Path) -> None:
    with Bundle(out) as bundle:
        if bundle.description.error or not bundle.words(1):
            sys.exit(f"A file was not read: {bundle.description.error}")


def seconds(read: Callable[[Path], object], paths: list[Path]) -> float:
    start = time.perf_counter()
    for path in paths:
        read(path)
    return time.perf_counter() - start


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f}–{max(values):.1f})"


def compare(folder: Path, rounds: int) -> None:
    from markitdown import MarkItDown

    def ours(path: Path) -> None:
        reading.read_to(str(path), str(folder / "out"))

    theirs = MarkItDown().convert
    print(
        "| PDFs | pages | Datamill, pages/s | markitdown, pages/s | ratio (target 15) |\n" + "|---" * 5 + "|"
    )
    for name, paths in piles(folder):
        for path in paths:
            ours(path)
            check(folder / "out")
        theirs(paths[0])
        pages = sum(len(pypdfium2.PdfDocument(path)) for path in paths)
        rates = [(pages / seconds(ours, paths), pages / seconds(theirs, paths)) for _ in range(rounds)]
        columns = [*map(list, zip(*rates, strict=True)), [own / other for own, other in rates]]
        print(f"| {name} | {pages} | {' | '.join(map(spread, columns))} |", flush=True)


def growth(folder: Path, pages: int) -> None:
    print("\n| pages | seconds | peak MiB over the imports |\n|---|---|---|")
    for count in (pages, 10 * pages):
        command = [
            sys.executable,
            "-c",
            MEASURED,
            str(generate(folder / "long.pdf", count, 1 / 3)),
            str(folder / "out"),
        ]
        taken, peak = map(float, subprocess.check_output(command).split())
        check(folder / "out")
        print(f"| {count} | {taken:.1f} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--pages", type=int, default=200, help="the 1x size")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), arguments.rounds)
        growth(Path(folder), arguments.pages)


if __name__ == "__main__":
    main()
