"""Checks on public data, which run when DATAMILL_CORPUS names its folder.

`paraphrases.jsonl` holds model-written, model-labelled questions on the US FTC's Consumer Sentinel Data Book
2024, each with a part of the needed file's name.
"""

import json
import os
from pathlib import Path

import pytest

from agents.retrieval.files import rank_files, read_texts
from agents.retrieval.groups import grouped
from agents.retrieval.manuals import Manuals
from agents.retrieval.selection import Source, select
from documents.bundle import Bundle
from documents.reading import read_to

CORPUS = os.environ.get("DATAMILL_CORPUS", "")
QUESTIONS = Path(CORPUS, "questions")

pytestmark = pytest.mark.skipif(not CORPUS, reason="DATAMILL_CORPUS is not set")


def read(folder, bundles):
    for number, path in enumerate(sorted(path for path in folder.rglob("*") if path.is_file())):
        read_to(str(path), str(bundles / str(number)))
        with Bundle(bundles / str(number)) as bundle:
            yield Source(str(path.relative_to(folder)), bundle.description, bundles / str(number))


def questions(path, folder=None):
    return [each for each in map(json.loads, path.read_text().splitlines()) if each.get("folder") == folder]


@pytest.fixture(scope="module")
def ftc(tmp_path_factory):
    return list(read(QUESTIONS / "ftc", tmp_path_factory.mktemp("ftc")))


@pytest.fixture(params=["words", "words_and_meaning"])
def method(request):
    return request.getfixturevalue("embed") if request.param == "words_and_meaning" else None


def top_ten(question, sources, embed):
    ranked, _ = rank_files(question, grouped(sources, Manuals(sources)), read_texts(sources), embed)
    return [source.name for source in ranked[:10]]


def test_the_needed_files_are_in_the_top_ten_and_in_the_prompt(ftc, method):
    asked = questions(QUESTIONS / "questions.jsonl", "ftc")
    assert asked
    for each in asked:
        assert set(each["files_needed"]) <= set(top_ten(each["question"], ftc, method)), each["id"]
        assert set(each["files_needed"]) <= set(select(each["question"], ftc, 14_000, method).shown), each[
            "id"
        ]


def test_paraphrases_find_their_files(ftc, method):
    missed = [
        each["question"]
        for each in questions(Path(__file__).with_name("paraphrases.jsonl"))
        if not any(each["file"] in name for name in top_ten(each["question"], ftc, method))
    ]
    assert len(missed) <= (0 if method else 2), missed


def test_the_payments_manual_is_whole_when_little_else_fits(tmp_path, method):
    sources = list(read(QUESTIONS / "payments", tmp_path))
    manual = (QUESTIONS / "payments" / "manual.md").read_text()
    for each in questions(QUESTIONS / "questions.jsonl", "payments"):
        selection = select(each["question"], sources, 9000, method)
        assert selection.method != "all"
        assert manual in selection.text
        assert "fees.json" in selection.shown
