import json

import numpy as np
import pandas as pd
import pytest

from documents import load_table
from documents.tables import repeats
from tests.documents.tables import rendered, write

pytestmark = pytest.mark.usefixtures("folder")


def test_repeated_rows_are_counted_and_kept():
    write("t.csv", "id,name,amount\n1,a,2.5\n1,a,2.5\n1,a,2.5\n1,b,2.5\n3,c,\n3,c,\n")
    assert "Exact repeats of an earlier row, kept in the data: 3 rows." in rendered("t.csv")
    assert len(load_table("t.csv")) == 6


@pytest.mark.parametrize("rows", [5, 5000])
def test_rows_that_differ_in_one_letter_are_no_repeats(rows):
    write("t.csv", "name,n\n" + "".join(f"k{row:05},7\n" for row in range(rows)))
    assert "repeat" not in rendered("t.csv")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_long_table_has_as_many_repeats_as_pandas_finds(name):
    random, rows = np.random.default_rng(0), 5000
    frame = pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 30, rows), "D"),
            ".name": random.choice(["ab", "cd", "efg", None], rows),
            "amount": random.choice([1.5, -2.25, np.nan], rows),
            "units": random.integers(-5, 5, rows),
            "paid": random.random(rows) < 0.5,
            "blank": None,
        }
    )
    (frame.to_csv if name == "t.csv" else frame.to_parquet)(name, index=False)
    assert f"kept in the data: {frame.duplicated().sum()} rows." in rendered(name)


def test_lists_are_compared_too():
    write("t.json", json.dumps([{"kind": "a", "tags": [row % 100, 1]} for row in range(400)]))
    assert "kept in the data: 300 rows." in rendered("t.json")


def test_the_description_says_when_there_was_too_much_to_compare(monkeypatch):
    monkeypatch.setattr(repeats, "COMPARED_BYTES", 1000)
    assert "Too large to count" in rendered(write("t.csv", "name,n\n" + "a,1\n" * 1000))
