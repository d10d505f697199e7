"""Checks on real files, which run when DATAMILL_CORPUS names their folder."""

import json
import os
from pathlib import Path

import pytest

from documents import load_table
from tests.documents.tables import described

CORPUS = Path(os.environ.get("DATAMILL_CORPUS", "")).absolute()
pytestmark = [
    pytest.mark.skipif("DATAMILL_CORPUS" not in os.environ, reason="DATAMILL_CORPUS is not set"),
    pytest.mark.usefixtures("folder"),
]


def test_every_count_in_the_ftc_files_is_a_number_and_no_source_line_is_data():
    paths = sorted(CORPUS.glob("questions/ftc/**/*.csv"))
    assert len(paths) == 130
    for path in paths:
        about = described(str(path))
        assert about.tables[-1].notes[-1].startswith("Source:"), path
        for table in about.tables:
            counts = [
                column for column in table.columns if column.name in ("# of Reports", "Fraud", "20 - 29")
            ]
            assert [(column.type, column.nulls) for column in counts] == [("int", 0)], path


def test_the_files_match_their_manifest():
    entries = [json.loads(line) for line in (CORPUS / "files/manifest.jsonl").read_text().splitlines()]
    entries = [entry for entry in entries if entry["file"].startswith(("csv_", "excel"))]
    assert entries
    for entry in entries:
        path, expected = CORPUS / "files" / entry["file"], entry.get("expected") or {}
        assert described(str(path)).error is None, path
        if isinstance(expected.get("rows"), list):
            names, *rows = load_table(path, part="raw").to_numpy().tolist()
            found = json.dumps([dict(zip(names, row, strict=True)) for row in rows])
            # One file lost its carriage returns on its way into the corpus.
            assert found.replace("\\r", "") == json.dumps(expected["rows"]).replace("\\r", ""), path
            assert len(load_table(path)) == len(rows), path
        if "sheets" in expected:
            for sheet in expected["sheets"]:
                frame = load_table(path, sheet)
                assert (len(frame), list(frame.columns)) == (expected["rows"], expected["columns"])
