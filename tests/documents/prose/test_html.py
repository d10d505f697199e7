from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents import load_table, load_text
from documents.readers.html import Flow
from tests.documents.prose.making import described, grids, written


@pytest.fixture
def path(tmp_path):
    return tmp_path / "page.html"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>T</title><h2>Head</h2><p>One\n  <b>two</b>s<br>three", "T\n\n## Head\n\nOne twos\nthree"),
        ("<div>1</div><div>2</div>", "1\n2"),
        ("a<script>x</script><style>y</style><!-- z --><i hidden>h</i><i style='DISPLAY: none'>n</i>", "a"),
        ("10<sup>3</sup> on the 1<sup>st</sup>, <del>90</del> 80", "10^3 on the 1st, ~~90~~ 80"),
        ("<ol start=4 type=I><li>a<ul><li>b</ul><li value=9>c</ol>", "IV. a\n  - b\nIX. c"),
        ("<p>x<pre>a  b\n  c</pre>", "x\n\na  b\n  c"),
        (
            "<input type=checkbox checked><select><option>A<option selected>B</select><input value=7>",
            "[x] B 7",
        ),
        ("<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>", "a b\nc d"),
    ],
)
def test_the_text_is_what_a_browser_shows(html, text):
    assert Flow().text(html) == text


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(st.text('aZ9é<&"|;.', min_size=1), min_size=3, max_size=3), min_size=2))
def test_cells_read_back_as_written(rows):
    flow = Flow()
    flow.text("<table>" + "".join("<tr>" + "".join(f"<td>{escape(c)}" for c in row) for row in rows))
    assert [column.to_pylist() for column in flow.tables[0].columns] == list(
        map(list, zip(*rows, strict=True))
    )


def test_spanning_cells_keep_every_value_in_its_column(path):
    html = """<table><tfoot><tr><td colspan=2>Total<td>60</tfoot>
    <thead><tr><th>Region<th>Town<th>Sales</thead>
    <tr><td rowspan=3>North<tr><td><img alt=flag>Oslo<td><span style="display:none">0007</span>10
    <tr><td>Umeå<td>20<tr><td>South<td>Rome<td>30</table>"""
    assert load_table(written(path, html)).to_dict("list") == {
        "Region": ["North", "North", "South"],
        "Town": ["Oslo", "Umeå", "Rome"],
        "Sales": [10, 20, 30],
    }


def test_signs_in_cells_of_their_own_join_their_figures(path):
    html = """<table><tr><td>Line<td><td colspan=2>Amount<td>
    <tr><td>Sales<td>&nbsp;<td>$<td>1,200.50<td><tr><td>Loss<td><td colspan=2>(300.25<td>)
    <tr><td>Fees<td><td><td>7.00<td></table>"""
    assert load_table(written(path, html)).to_dict("list") == {
        "Line": ["Sales", "Loss", "Fees"],
        "Amount": [1200.5, -300.25, 7],
    }


def test_only_the_inner_table_of_a_layout_is_data(path):
    inner = "<table><tr><td>a<td>b<tr><td>1<td>2</table>"
    assert grids(written(path, f"<table><tr><td>Menu<td>{inner}<tr><td>x<td>y</table>")) == [
        [["a", "b"], ["1", "2"]]
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252", "iso-8859-15"])
def test_pages_in_any_usual_encoding_read_alike(path, encoding):
    assert (
        load_text(written(path, f'<meta charset="{encoding}"><p>Größe: 5 €'.encode(encoding))) == "Größe: 5 €"
    )


def test_bad_pages_are_refused_with_their_cause(path):
    assert "shows no text" in described(written(path, "<div id=app></div><script>run()</script>")).error
    assert "limit of 250" in described(written(path, "<div>" * 300 + "deep")).error
    assert load_text(written(path, "<font>" * 240 + "deep")) == "deep"
