import csv
import io
from datetime import date

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from documents import load_table, load_text
from tests.documents.tables import described, loaded, plain, write

pytestmark = pytest.mark.usefixtures("folder")
SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8-sig", "Zürich"),
        ("utf-16", "Zürich"),
        ("utf-16-le", "Zürich"),
        ("cp1252", "Genève et Besançon"),
        ("cp1252", "“Größe” – 5 €"),
        ("cp1250", "Łódź i Gdańsk"),
        ("cp1250", "Gdańsk"),
        ("mac-roman", "Zürich und Köln"),
        ("cp1251", "Москва и Казань"),
        ("cp932", "東京と大阪"),
    ],
)
def test_files_in_other_encodings_give_the_same_text(encoding, word):
    write("t.csv", f"city;n\r\n{word};1\r\n", encoding)
    assert plain(load_table("t.csv")) == [["city", "n"], [word, 1]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_long_after_the_start(encoding):
    write("t.csv", "city,n\n" + "Oslo,1\n" * 60_000 + "Zürich,2\n", encoding)
    assert load_table("t.csv").city.iloc[-1] == "Zürich"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('a, b\n"x, y", "z"\n', [["x, y", "z"]]),
        ('a,b\n"say \\"hi\\", ok",2\n', [['say "hi", ok', 2]]),
        ('a,b\n5" pipe,2\n6" pipe,3\n', [['5" pipe', 2], ['6" pipe', 3]]),
        ('a\tb\n"Hi" she said\t2\n"open\t3\nx\t4\n', [['"Hi" she said', 2], ['"open', 3], ["x", 4]]),
        ('a,b\n"two\nlines",2\n', [["two\nlines", 2]]),
        ("a,b\rx,1\ry,2\r", [["x", 1], ["y", 2]]),
        ('a,b\n="007",1\n', [["007", 1]]),
        ("a|b\nx|1\n", [["x", 1]]),
        ("a,b\n1,x;y;z\n2,p;q;r\n", [[1, "x;y;z"], [2, "p;q;r"]]),
        ("Report, 2024\nBy Ann, Bob\n\na;b\nx;1,5\ny;2,5\n", [["x", 1.5], ["y", 2.5]]),
        ("price\n1,5\n2\n2,25\n", [[1.5], [2], [2.25]]),
        ("tags\na|b\nc\nd\n", [["a|b"], ["c"], ["d"]]),
        ("a,b,c\nx,1\ny,2,3\nz,4,5\n", [["x", 1, None], ["y", 2, 3], ["z", 4, 5]]),
    ],
)
def test_dialects_are_recognised(text, rows):
    assert loaded(text)[1:] == rows


@pytest.mark.parametrize("text", ['a,b\nx,1\n"y,2\nz,3\n', 'a,b\n1,x\n2,"y\n3,z\n4,"w"\n'])
def test_a_quote_left_open_is_refused_rather_than_swallowing_rows(text):
    with pytest.raises(ValueError, match=r"t\.csv: A quote opens on line 3"):
        loaded(text)


def test_text_that_changes_its_encoding_is_refused():
    write("t.csv", "a,b\nZürich,1\n".encode() + b"Oslo,2\n" * 60_000 + "Genève,3\n".encode("cp1252"))
    assert "Save it as UTF-8" in described("t.csv").error


@pytest.mark.parametrize("name", ["t.txt", "t.xls", "T.TSV", "a b/ü.csv"])
def test_a_table_is_found_under_the_names_that_exports_get(folder, name):
    (folder / "a b").mkdir()
    assert loaded("a\tb\nx\t1\n", name=name) == [["a", "b"], ["x", 1]]
    assert load_text(name) == "a\tb\nx\t1\n"


def test_a_long_file_is_judged_by_all_its_rows():
    rows = "".join(f'{row},"${row * 7:,}",{row % 28 + 1}/1/2024,k{row % 5}\n' for row in range(30_000))
    total = sum(range(30_000)) * 7
    frame = load_table(write("t.csv", f'Title\n\nid,pay,day,kind\n{rows}Total,"${total:,}"\n\nSource: us\n'))
    assert (len(frame), frame.pay.sum(), frame.id.dtype) == (30_000, total, "int64")
    assert frame.day.max() == pd.Timestamp("2024-01-28")


WORDS = st.text('abcxyzé ,;"\n|', min_size=1, max_size=8).map(lambda text: f"w{text}w")
RECORD = st.tuples(
    WORDS,
    st.integers(0, 99_999).map("{:05}".format),
    st.integers(-(10**9), 10**9),
    st.none() | st.integers(-(10**8), 10**8),
    st.dates(date(1950, 1, 1), date(2049, 12, 31)),
)
NAMES = ["name", "zip", "units", "amount", "day"]


@st.composite
def saved(draw):
    """A table, and its bytes as some program and person could have left them."""
    records = [*draw(st.lists(RECORD, min_size=1, max_size=6)), ("last", "00501", 5, 150, date(2024, 1, 31))]
    mark, group = draw(
        st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " "), (".", "'")])
    )
    money = draw(st.sampled_from(["{}", "${}", "{} €", "{}%"]))
    minus = draw(st.sampled_from(["-{}", "({})", "−{}"]))
    day = draw(st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"]))
    gap = draw(st.sampled_from(["", "n/a", "-"]))

    def number(value, digits, form):
        text = form.format(f"{abs(value):,.{digits}f}".translate({ord(","): group, ord("."): mark}))
        return minus.format(text) if value < 0 else text

    rows = [
        [
            name,
            code,
            number(units, 0, "{}"),
            gap if cents is None else number(cents / 100, 2, money),
            f"{when:{day}}",
        ]
        for name, code, units, cents, when in records
    ]
    total = ["Total", "", number(sum(record[2] for record in records), 0, "{}"), "", ""]
    above = draw(st.sampled_from([[], [["Our report"]], [["Our report"], []], [["Made by:", "Ann"], []]]))
    below = draw(st.sampled_from([[], [total], [[], ["Source: us"]], [[], total, ["* rounded"]], [[], []]]))
    width = draw(st.sampled_from([0, 5, 6]))
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t|")),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
    ).writerows(row + [""] * (width - len(row)) for row in [*above, NAMES, *rows, *below])
    return records, text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@settings(SEEDED, max_examples=80)
@given(saved())
def test_a_table_comes_back_the_same_from_any_dialect(case):
    records, data = case
    expected = [
        [name, code, units, None if cents is None else cents / 100, pd.Timestamp(when)]
        for name, code, units, cents, when in records
    ]
    assert loaded(data) == [NAMES, *expected]


CELLS = st.sampled_from(
    ["", "", "a", "b", "Total", "1", "2", "3", "2024", "1,5", "NA", "2024-01-31", "# x", "kg"]
)


@settings(SEEDED, max_examples=80)
@given(st.lists(st.lists(CELLS, max_size=6), min_size=1, max_size=10))
def test_no_arrangement_of_cells_is_taken_for_corruption(rows):
    write("t.csv", "".join(";".join(row) + "\n" for row in rows))
    error = described("t.csv").error
    assert error is None or "empty" in error
