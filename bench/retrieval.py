"""Times `select` on piles of files and on a long document. Run as `python -m bench.retrieval`."""

import argparse
import random
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, product
from pathlib import Path

from agents.retrieval.selection import Embed, Source, select
from documents.bundle import Bundle
from documents.content import Content
from documents.describing import describe
from documents.models import Page
from documents.packing import pack
from documents.reading import read_to
from llm.embeddings import DEFAULT_MODEL, Embedder

TOKENS = 30_000
SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprst", "aeiou")]
WORDS = random.Random(0).sample(["".join(parts) for parts in product(SYLLABLES, repeat=3)], 30_000)
ZIPF = list(accumulate(1 / place for place in range(1, len(WORDS) + 1)))
QUESTION = f"How much {WORDS[50]} did {WORDS[5000]} buy?"
NEXT_QUESTION = f"Which {WORDS[200]} has the most {WORDS[900]}?"
chance = random.Random(0)


def prose(words: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=words))


def table(folder: Path, number: int) -> Source:
    path, bundle = folder / f"{number}.csv", folder / str(number)
    rows = [f"{prose(2)},{row},{chance.random()}" for row in range(50)]
    path.write_text("\n".join(["payee,day,share", *rows]))
    read_to(str(path), str(bundle))
    with Bundle(bundle) as opened:
        return Source(path.name, opened.description, bundle)


def document(folder: Path, number: int, pages: list[str]) -> Source:
    content = Content("pdf", pages=[Page(number=at, text=text) for at, text in enumerate(pages, 1)])
    description = describe(content, [], 0)
    pack(str(folder / str(number)), description, content, [])
    return Source(f"scan_{number}.pdf", description, folder / str(number))


def like_tables(folder: Path, count: int) -> Iterator[Source]:
    """Reading is not what is timed, so a hundred readings serve under many names."""
    readings = [table(folder, number) for number in range(100)]
    return (replace(readings[number % 100], name=f"{prose(1)}_{number}.csv") for number in range(count))


def unlike_tables(folder: Path, count: int) -> Iterator[Source]:
    for source in like_tables(folder, count):
        description = source.description.model_copy(deep=True, update={"shape": source.name})
        for column in description.tables[0].columns:
            column.name = chance.choice(WORDS)
        yield replace(source, description=description)


def letters(folder: Path, count: int) -> Iterator[Source]:
    return (document(folder, number, [prose(200)]) for number in range(count))


def book(folder: Path, count: int) -> Iterator[Source]:
    yield document(folder, 0, [prose(450) for _ in range(count)])


CASES: list[tuple[str, Callable[[Path, int], Iterator[Source]], int]] = [
    ("tables of many shapes", unlike_tables, 1000),
    ("tables of one shape", like_tables, 1000),
    ("one-page documents", letters, 1000),
    ("pages of one document", book, 200),
]


def seconds(question: str, sources: list[Source], embed: Embed | None) -> str:
    start = time.process_time()
    select(question, sources, TOKENS, embed)
    return f"{time.process_time() - start:.2f}"


def megabytes(sources: list[Source]) -> str:
    tracemalloc.start()
    select(QUESTION, sources, TOKENS, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a Hugging Face repository or a folder")
    with tempfile.TemporaryDirectory() as scratch:
        embedder = Embedder(parser.parse_args().model, Path(scratch, "models"))
        embedder.embed([], Path(scratch))
        print("| input | words, CPU s | with meaning, first | the next question | peak MB, words |")
        print("|---|---|---|---|---|")
        for (name, make, usual), scale in product(CASES, (1, 10)):
            folder = Path(tempfile.mkdtemp(dir=scratch))
            sources = list(make(folder, usual * scale))
            embed = partial(embedder.embed, folder=folder / "vectors")
            runs = [(QUESTION, None), (QUESTION, embed), (NEXT_QUESTION, embed)]
            cells = [seconds(question, sources, each) for question, each in runs]
            print(f"| {usual * scale:,} {name} | {' | '.join(cells)} | {megabytes(sources)} |", flush=True)


if __name__ == "__main__":
    main()
