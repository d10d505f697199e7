import os
from pathlib import Path

import pytest

from datamill import DatamillError
from datamill.scoring import answer_type_of, has_fields, is_correct
from datamill.suites import read_suite


@pytest.mark.parametrize(
    ("expected", "kind", "right", "wrong"),
    [
        (
            2111635,
            None,
            ["2,111,635", "2111635 reports", "2111635.0"],
            ["2111636", "2111635 or 3", "-2111635"],
        ),
        ("0.120132", None, ["€0.120132", ".120132"], ["0.12013", "0.1201321", ""]),
        (13.1628, "numeric_approximate", ["13.16"], ["13.5"]),
        ("Bank Account", None, ["bank  account."], ["Bank", "Not Bank Account"]),
        ("U.S. Space Force", "string_approximate", ["US Space Force"], ["U.S. Air Force"]),
        ("Quarter 1 of 2024", "string_approximate", ["quarter 1 of 2024"], ["Quarter 2 of 2024"]),
        ([2010, 2011], None, ["2011, 2010", "[2010,2011]"], ["2010", "2010, 2011, 2011"]),
        (4000123412341234, None, ["4000123412341234"], ["4000123412341235"]),
        (5_000_000, None, ["5 million"], ["5", "5 billion"]),
        ("12.5%", None, ["12.50 %", "12.5"], ["-12.5%"]),
        (True, None, ["Yes", "true"], ["No"]),
        ("1.5 kg", "string_approximate", ["1.5kg"], ["15 kg", "-1.5 kg"]),
        ([1200, 3400], None, ["1,200, 3,400", "| n |\n|---|\n| 3400 |\n| 1200 |"], ["1, 200, 3, 400"]),
        ([100, 200], None, ["100,200"], ["100200"]),
        (["Ann", "Bob"], None, ["Bob and Ann", "- Ann\n- Bob"], ["Ann"]),
        ("1, 2, 5", None, ["1,2,5"], ["1, 2", "125"]),
    ],
)
def test_answers(expected, kind, right, wrong):
    marks = [is_correct(answer, expected, kind or answer_type_of(expected)) for answer in right + wrong]
    assert marks == [True] * len(right) + [False] * len(wrong)


def test_only_the_expected_fields_count():
    data = {"total": 12.5, "number": "007", "due": None, "lines": [{"amount": 1, "name": "A"}]}
    assert has_fields(data, {"total": "12.50", "due": None, "lines": [{"amount": 1}]})
    for wrong in ({"total": 12.51}, {"number": "7"}, {"lines": []}, {"due": "None"}, {"seller": "A"}):
        assert not has_fields(data, wrong)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('{"id": 1, "question": "Why?", "files": ["suite.jsonl"]}', "line 1: .*`answer`"),
        ('\n{"id": 1, "question": "Why?", "answer": 1, "folder": "gone"}', "names gone"),
        ('{"id": 1, "question": "Why?", "answer": 1, "folder": "."}\n' * 2, "line 2: the id 1 is used twice"),
        ("[", "line 1"),
        ("", "holds no case"),
    ],
)
def test_a_faulty_suite_is_refused_before_anything_runs(tmp_path, lines, cause):
    (tmp_path / "suite.jsonl").write_text(lines)
    with pytest.raises(DatamillError, match=cause):
        read_suite(tmp_path / "suite.jsonl")


@pytest.mark.skipif("DATAMILL_CORPUS" not in os.environ, reason="needs the public corpus")
def test_the_corpus_is_read_as_it_is():
    assert len(read_suite(Path(os.environ["DATAMILL_CORPUS"], "questions", "questions.jsonl"))) == 13
