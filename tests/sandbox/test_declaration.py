import datetime
import json
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import report
from sandbox.declaration import declare

SALES = pd.DataFrame({"kind": ["a", "b", "a"], "id": [2**60 + 1, 2, 3], "amount": [1.5, np.nan, 3.0]})


def table(columns, *rows):
    return {"columns": columns, "rows": list(rows)}


def received(result):
    return report.parse(json.dumps({"result": declare(result)}).encode()).result


@pytest.mark.parametrize(
    ("result", "kind", "value"),
    [
        (np.int64(3), "number", 3),
        (np.float32(0.1), "number", 0.1),
        (np.array(2.5), "number", 2.5),
        (10**30 + 1, "number", 10**30 + 1),
        (Decimal("12.50"), "number", 12.5),
        (Decimal(10**30 + 1), "number", 10**30 + 1),
        (Decimal("NaN"), "number", None),
        (float("-inf"), "number", None),
        (pd.NA, "number", None),
        (np.True_, "text", "True"),
        ("", "text", ""),
        (pd.NaT, "text", None),
        (datetime.date(2024, 3, 1), "text", "2024-03-01"),
        (np.datetime64("2024-03-01T10:00:00.000000000"), "text", "2024-03-01T10:00:00"),
        (np.timedelta64(3, "D"), "text", "3 days"),
        (pd.Period("2024Q1"), "text", "2024Q1"),
        ({10, 9}, "list", [9, 10]),
        ((1, True, None, {"a": np.nan}), "list", [1, True, None, {"a": None}]),
        (np.eye(2), "list", [[1, 0], [0, 1]]),
        (SALES.columns, "list", ["kind", "id", "amount"]),
        (SALES.kind.unique(), "list", ["a", "b"]),
        (SALES[SALES.kind == "a"].amount, "list", [1.5, 3]),
        (SALES.groupby("kind").amount.sum(), "table", table(["kind", "amount"], ["a", 4.5], ["b", 0])),
        (pd.Series({2020: 5, 2021: 6}), "table", table(["index", "value"], [2020, 5], [2021, 6])),
        (pd.Series([0, 0, 1]).value_counts(), "table", table(["index", "count"], [0, 2], [1, 1])),
        (SALES[["id", "amount"]][:2], "table", table(["id", "amount"], [2**60 + 1, 1.5], [2, None])),
        (SALES[:0], "table", table(["kind", "id", "amount"])),
        (
            SALES[2:].groupby(["kind", "id"]).agg({"amount": ["min", "max"]}),
            "table",
            table(["kind", "id", "amount min", "amount max"], ["a", 3, 3, 3]),
        ),
        ({"total": np.int8(1), "top": ["a"]}, "table", table(["key", "value"], ["total", 1], ["top", ["a"]])),
    ],
)
def test_a_result_becomes_plain_json(result, kind, value):
    assert received(result).model_dump() == {"type": kind, "value": value, "truncated": False}


def test_a_duckdb_query_is_a_table():
    with duckdb.connect() as database:
        assert received(database.sql("select 1 as a")).value == table(["a"], [1])


def test_no_result_declares_nothing(run):
    assert run("x = 1").result is None
    assert run("result = None").result is None


def test_an_integer_too_long_for_json_keeps_its_digits_as_text():
    assert received(10**5000).value == "1" + "0" * 5000


def endless():
    loop = []
    loop += [loop, loop]
    return loop


@pytest.mark.parametrize(
    "make",
    [
        lambda: "😀" * 10**6,
        lambda: range(10**15, 10**18),
        lambda: pd.DataFrame({"a": ["x" * 99] * 10**5}),
        endless,
    ],
)
def test_a_huge_result_is_cut_and_says_so(make):
    declared = received(make())
    assert declared.truncated
    assert 500_000 < len(json.dumps(declared.value)) < 1_200_000


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=["too_slow"])
@given(JSON)
def test_plain_json_arrives_unchanged(value):
    assert received([value]).value == [value]
