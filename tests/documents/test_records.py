import json
import sqlite3
from contextlib import closing
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from documents import load_table, load_text
from documents.readers import records
from tests.documents.tables import described, loaded, plain, rendered, write

pytestmark = pytest.mark.usefixtures("folder")
TABLE = [["a", "b"], ["x", 1], ["y", 2]]


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        '[{"a": "x", "b": 1}, {"b": 2, "a": "y"}]',
        '\ufeff{"a": "x", "b": 1}\r\n\r\n{"a": "y", "b": 2}\r\n',
        '{"count": 2,\n "result": {"items": [{"a": "x", "b": 1}, {"a": "y", "b": 2}]}}',
        '{"a": ["x", "y"],\n "b": [1, 2]}',
        '{"a": {"0": "x", "1": "y"},\n "b": {"0": 1, "1": 2}}',
        '{"columns": ["a", "b"],\n "index": [0, 1], "data": [["x", 1], ["y", 2]]}',
        '[["a", "b"], ["x", 1], ["y", 2]]',
    ],
)
def test_the_usual_layouts_of_json_give_one_table(name, text):
    assert loaded(text, name=name) == TABLE


def test_objects_by_id_and_lone_objects_are_tables():
    assert loaded('{"u1": {"n": 1}, "u2": {"n": 2}}', name="t.json") == [["key", "n"], ["u1", 1], ["u2", 2]]
    assert loaded('{"rate": 0.125, "db": {"port": 1}}', name="t.json") == [["rate", "db.port"], [0.125, 1]]


def test_several_arrays_are_tables_by_path_and_the_rest_is_quoted():
    write("t.json", '{"unit": "kg", "users": [{"id": 1}], "shop": {"orders": [{"n": 2}]}}')
    assert plain(load_table("t.json", "shop.orders")) == [["n"], [2]]
    assert '> unit: "kg"' in rendered("t.json")


def test_nested_values_load_as_python_objects_and_empty_lists_are_not_nulls():
    rows = [
        {"who": {"name": "Ann"}, "tags": ["a"], "items": [{"n": 1}]},
        {"who": None, "tags": [], "items": []},
        {"who": {"name": "Bob"}, "tags": None},
    ]
    assert loaded(json.dumps(rows), name="t.json") == [
        ["who.name", "tags", "items"],
        ["Ann", ["a"], [{"n": 1}]],
        [None, [], []],
        ["Bob", None, None],
    ]
    assert [(column.nulls, column.empty_lists) for column in described("t.json").tables[0].columns[1:]] == [
        (1, 1)
    ] * 2


def test_json_keeps_what_it_typed_and_reads_what_was_formatted():
    rows = [
        {
            "id": 12345678901234567,
            "huge": 10**20,
            "code": "12",
            "pay": "$1,200",
            "n": 1.125,
            "on": "2024-01-31",
        },
        {"id": None, "huge": 1, "code": "13", "pay": "$5", "n": "n/a", "on": None},
    ]
    assert loaded(json.dumps(rows), name="t.json")[1:] == [
        [12345678901234567, str(10**20), "12", 1200, 1.125, pd.Timestamp("2024-01-31")],
        [None, "1", "13", 5, None, None],
    ]


def test_half_an_emoji_does_not_spoil_a_file():
    text = r'[{"a": "cut \ud83d", "b": [{"c": "\ud83d"}]}]'
    assert loaded(text, name="t.json")[1] == ["cut ?", [{"c": "?"}]]


def test_late_records_may_change_a_type_or_add_a_column(monkeypatch):
    monkeypatch.setattr(records, "BATCH", 2)
    rows = [{"a": 1, "l": []}, {"a": 2, "l": []}, {"a": 2.5, "l": [1]}, {}, {"c": True}]
    assert loaded("\n".join(map(json.dumps, rows)), name="t.jsonl")[1:] == [
        [1, [], None],
        [2, [], None],
        [2.5, [1], None],
        [None, None, None],
        [None, None, True],
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.jsonl", '{"a": 1}\n{"a": 2}\n{"a": \n', "not valid JSON on line 3"),
        ("t.json", '[\n{"a": 1},\n]', "not valid JSON on line 3"),
        ("t.json", "[" * 5000 + "]" * 5000, "nested deeper"),
        ("t.json", '[{"a":' + '{"a":' * 150 + "1" + "}" * 151 + "]", "levels of nesting"),
        ("t.xml", "<a>" * 150 + "</a>" * 150, "levels of nesting"),
        ("t.xml", "<a><b></a>", "mismatched tag: line 1"),
        ("t.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "t.xml">]><a>&e;</a>', "entity"),
        ("t.sqlite", "x" * 100, "encrypted, or not an SQLite"),
        ("t.parquet", "PAR1 cut short", "corrupt"),
        ("t.xlsx", "PK\x03\x04 cut short", "corrupt"),
        ("t.csv", "", "empty"),
        ("t.csv", " \n\n", "empty"),
        ("t.csv", bytes(range(256)) * 4, "binary"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(name, text, cause):
    assert cause in described(write(name, text)).error
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        load_table(name)


def test_repeated_xml_elements_are_rows():
    text = (
        '<?xml version="1.0" encoding="UTF-8"?><shop xmlns="urn:x" name="Ours"><orders>'
        '<order id="007"><price currency="EUR">1,50</price><tag>a</tag><tag>b</tag><n>3</n></order>'
        '<order id="008"><price currency="EUR">2</price><tag>c</tag><n/></order></orders></shop>'
    )
    assert loaded(text, name="t.xml") == [
        ["id", "price.currency", "price.value", "tag", "n"],
        ["007", "EUR", 1.5, ["a", "b"], 3],
        ["008", "EUR", 2, ["c"], None],
    ]
    assert loaded("<rows><row><a>x</a><b>1</b></row></rows>", name="t.xml") == TABLE[:2]


def test_parquet_keeps_its_types_in_forms_that_pandas_computes_with():
    columns = {
        "code": pa.array(["1,5"]).dictionary_encode(),
        "n": pa.array([100], pa.int8()),
        "pay": [Decimal("1.10")],
        "tags": [["a"]],
        "at": pa.array([1], pa.timestamp("ns")),
    }
    parquet.write_table(pa.table(columns), "t.parquet")
    frame = load_table("t.parquet")
    assert plain(frame)[1] == ["1,5", 100, 1.1, ["a"], pd.Timestamp(1)]
    assert (frame.n * 100).tolist() == [10_000]
    assert described("t.parquet").error is None


def test_a_database_gives_its_tables_keys_and_views():
    with closing(sqlite3.connect("shop #1.db")) as database:
        database.executescript(
            """CREATE TABLE people (id INTEGER PRIMARY KEY, born TEXT);
            CREATE TABLE "the ""orders"" " (who REFERENCES people (id), paid);
            CREATE TABLE unused (a, b);
            CREATE VIEW everyone AS SELECT * FROM people;
            INSERT INTO people VALUES (1, '1990-01-31');
            INSERT INTO "the ""orders"" " VALUES (1, 2.125), (1, ''), (1, 3);"""
        )
    assert plain(load_table("shop #1.db", "people"))[1] == [1, pd.Timestamp("1990-01-31")]
    assert [row[1] for row in plain(load_table("shop #1.db", 1))] == ["paid", 2.125, None, 3]
    assert plain(load_table("shop #1.db", "unused")) == [["a", "b"]]
    assert "who refers to people.id" in rendered("shop #1.db")
    assert "CREATE VIEW everyone" in rendered("shop #1.db")


@pytest.mark.parametrize(("encoding", "word"), [("ISO-8859-15", "œuf à €"), ("ISO-8859-2", "Śląsk")])
def test_xml_is_read_in_the_encoding_that_it_declares(encoding, word):
    text = f'<?xml version="1.0" encoding="{encoding}"?><all><row name="{word}"/><row name="x"/></all>'
    assert load_table(write("t.xml", text, encoding)).name[0] == word
    assert load_text("t.xml") == text
