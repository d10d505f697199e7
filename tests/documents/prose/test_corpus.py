"""Checks on real files, when DATAMILL_CORPUS names their folder."""

import json
import os
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from documents import load_text, reading
from documents.readers import READERS
from tests.documents.prose.making import grids
from tests.documents.prose.test_images import with_ocr

FILES = Path(os.environ.get("DATAMILL_CORPUS", "")) / "files"
pytestmark = pytest.mark.skipif("DATAMILL_CORPUS" not in os.environ, reason="DATAMILL_CORPUS is not set")


def expected(folder):
    entries = map(json.loads, (FILES / "manifest.jsonl").read_text().splitlines())
    return {FILES / entry["file"]: entry["expected"] for entry in entries if entry["file"].startswith(folder)}


def neighbours(cells):
    """Each cell's text with that of the next one to its right, and below it."""
    texts = {(row, column): re.sub(r"[\W_]", "", text) or text for row, column, text in cells if text.strip()}
    return Counter(
        (axis, texts[one], texts[other])
        for axis in (0, 1)
        for one, other in pairwise(sorted(texts, key=lambda at: (at[axis], at[1 - axis])))
        if one[axis] == other[axis]
    )


def test_every_document_that_is_no_scan_is_read_whole():
    modules = ("pdf", "html", "docx", "pptx", "mail", "outlook", "archive")
    paths = [path for path in expected("") if READERS.get(path.suffix) in modules]
    assert paths
    for path in paths:
        if path.parent.name != "scans":
            assert {page.method for page in reading.read(path).pages} == {"text"}, path


def test_pdf_tables_match_the_icdar_2013_answers():
    wanted, found = Counter(), Counter()
    for path, answer in expected("icdar2013").items():
        for table in answer["tables"]:
            wanted += neighbours(table["cells"])
        for rows in grids(path):
            found += neighbours((y, x, text) for y, row in enumerate(rows) for x, text in enumerate(row))
    assert 2 * (wanted & found).total() / (wanted + found).total() > 0.9


@with_ocr
def test_scans_give_their_sentence():
    scans = expected("scans")
    assert [" ".join(load_text(path).split()) for path in scans] == [scan["text"] for scan in scans.values()]
