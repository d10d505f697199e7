"""How fast PDFs are read, beside markitdown, and how time and memory grow: `python -m bench.documents`.

"Text with boxes" is the reader's first steps alone: the words, their boxes and each page's text in reading
order. "The full reading" is `read_to`, which an upload gets: also typed tables, description and bundle.
All times are CPU time, and the sides alternate.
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
from contextlib import closing
from pathlib import Path

import pypdfium2
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Table

from documents import reading
from documents.bundle import Bundle
from documents.models import Word
from documents.readers.pdf import without_collection
from documents.readers.printed import extraction, layout
from documents.readers.printed.lines import lines

SENTENCE = "the customer agreed to delivery within thirty days of payment and subject to a quarterly review"
# The limit on memory is the sandbox's least.
MEASURED = """
import re, resource, sys, time, documents.preload, documents.reading
memory = lambda field: int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_AS, (memory("VmSize") + (4 << 30),) * 2)
before, start = memory("VmRSS"), time.process_time()
documents.reading.read_to(*sys.argv[1:])
print(time.process_time() - start, (memory("VmHWM") - before) / 1e6)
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


@without_collection()
def text_with_boxes(path: Path) -> list[tuple[str, list[Word]]]:
    pages = []
    for extracted in filter(None, extraction.parse(path, page_count(path))):
        sheet = extraction.sheet_of(extracted)
        text = "\n\n".join(map(layout.typeset, layout.blocks(lines(sheet.phrases), [])))
        pages.append((text, [word for phrase in sheet.phrases + sheet.asides for word in phrase.words]))
    return pages


def page_count(path: Path) -> int:
    with closing(pypdfium2.PdfDocument(path)) as document:
        return len(document)


def check(out: Path, pages: int) -> None:
    with Bundle(out) as bundle:
        if bundle.description.pages != pages or not bundle.words(1):
            sys.exit(f"A file was not read whole: {bundle.description.error}")


def seconds(read: Callable[[Path], object], paths: list[Path]) -> float:
    start = time.process_time()
    for path in paths:
        read(path)
    return time.process_time() - start


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f}–{max(values):.1f})"


def compare(folder: Path, rounds: int) -> None:
    from markitdown import MarkItDown

    def in_full(path: Path) -> None:
        reading.read_to(str(path), str(folder / "out"))

    theirs = MarkItDown().convert
    ours = {"text with boxes (target 15)": text_with_boxes, "the full reading, with tables": in_full}
    print("| PDFs | pages | job | Datamill, pages/s | markitdown, pages/s | ratio |\n" + "|---" * 6 + "|")
    for name, paths in piles(folder):
        for path in paths:
            in_full(path)
            check(folder / "out", page_count(path))
        theirs(paths[0])
        pages = sum(map(page_count, paths))
        rates = [[pages / seconds(read, paths) for read in (*ours.values(), theirs)] for _ in range(rounds)]
        *own_rates, other = map(list, zip(*rates, strict=True))
        for job, own in zip(ours, own_rates, strict=True):
            columns = [own, other, [a / b for a, b in zip(own, other, strict=True)]]
            print(f"| {name} | {pages} | {job} | {' | '.join(map(spread, columns))} |", flush=True)


def growth(folder: Path, pages: int) -> None:
    print("\n| pages | seconds | peak MB over the imports |\n|---|---|---|")
    for count in (pages, 10 * pages):
        command = [
            sys.executable,
            "-c",
            MEASURED,
            str(generate(folder / "long.pdf", count, 1 / 3)),
            str(folder / "out"),
        ]
        taken, peak = map(float, subprocess.check_output(command).split())
        check(folder / "out", count)
        print(f"| {count} | {taken:.1f} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--pages", type=int, default=200, help="the 1x size")
    parser.add_argument("--only", choices=["speed", "growth"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "growth":
            compare(Path(folder), arguments.rounds)
        if arguments.only != "speed":
            growth(Path(folder), arguments.pages)


if __name__ == "__main__":
    main()
