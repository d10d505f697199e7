import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.platypus import PageBreak, Spacer

from documents import load_table, reading
from tests.documents.prose.making import GRID, drawn, grids, paragraph, report, table

STYLES = {
    "grid": GRID,
    "none": [],
    "lines between rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "lines between columns": [
        ("BOX", (0, 0), (-1, -1), 1, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 1, "black"),
    ],
    "boxed header": [("GRID", (0, 0), (-1, 0), 0.5, "black")],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["white", "lightgrey"])],
}
HEADER = ["Customer", "Units", "Net amount", "Tax", "Refund"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.pdf"


def ledger(count, width=3, seed=0):
    chance = random.Random(seed)
    names = ["Acme Ltd", "Birch and Sons", "Cobalt", "Delta Freight Lines"]
    figures = lambda: [f"{chance.uniform(-900, 90_000):,.2f}" for _ in range(width - 1)]  # noqa: E731
    return [HEADER[:width], *([chance.choice(names), *figures()] for _ in range(count))]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.integers(2, 90),
    st.integers(2, 5),
    st.sampled_from(sorted(STYLES)),
    st.integers(0, 1),
    st.integers(0, 600),
)
def test_a_table_reads_back_however_it_is_ruled_and_wherever_the_page_ends(
    tmp_path_factory, count, width, style, repeat, drop
):
    rows = ledger(count, width, drop)
    story = paragraph("Sales by customer"), Spacer(1, 20 + drop), table(rows, STYLES[style], repeat)
    assert grids(report(tmp_path_factory.mktemp("pdf") / "file.pdf", *story)) == [rows]


def test_a_table_over_several_pages_loads_as_one_with_its_total_apart(path):
    rows = [["Order", "Amount"], *([f"Order {n}", f"{1000 + n:,}.50"] for n in range(100))]
    frame = load_table(report(path, table([*rows, ["Total", "105,000.00"]], GRID, repeat=1)))
    assert frame["Amount"].tolist() == [1000.5 + n for n in range(100)]


@pytest.mark.parametrize("style", [GRID, []])
def test_a_like_table_under_a_new_title_is_not_joined(path, style):
    first, second = ledger(34), ledger(5, seed=1)
    story = [
        paragraph("Sales 2023"),
        table(first, style),
        PageBreak(),
        paragraph("Sales 2024"),
        table(second, style),
    ]
    assert grids(report(path, *story)) == [first, second]
    earlier, later = reading.read(path).tables
    assert (earlier.title, later.title) == ("Sales 2023", "Sales 2024")
    assert "may continue" in earlier.oddities[0]


def test_empty_cells_do_not_shift_their_neighbours(path):
    rows = [["Date", "Details", "Debit", "Credit", "Balance"]]
    rows += [
        [f"2024-03-1{n}", "Transfer", *(["12.00", ""] if n % 3 else ["", "7.50"]), f"{n}00.00"]
        for n in range(1, 9)
    ]
    assert grids(report(path, table(rows))) == [rows]


@pytest.mark.parametrize("style", [GRID, []])
def test_a_wrapped_cell_stays_in_its_row(path, style):
    rows = [
        ["Item", "Units", "Price"],
        ["Desk", "1", "90.00"],
        ["Chair with\narm rests", "2", "45.00"],
        ["Lamp", "3", "9.00"],
    ]
    assert grids(report(path, table(rows, style))) == [
        [[cell.replace("\n", " ") for cell in row] for row in rows]
    ]


def test_a_header_over_two_columns_names_both(path):
    rows = [
        ["Region", "Sales", "", "Staff"],
        ["", "Net", "Gross", ""],
        ["North", "10", "12", "3"],
        ["South", "20", "24", "5"],
    ]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (3, 1))]
    frame = load_table(report(path, table(rows, GRID + spans)))
    assert frame.iloc[0].to_dict() == {"Region": "North", "Sales Net": 10, "Sales Gross": 12, "Staff": 3}


def test_a_currency_sign_set_apart_belongs_to_its_figure(path):
    rows = [
        ["Line", "", "This year"],
        ["Revenue", "$", "1,200,000"],
        ["Costs", "", "(300)"],
        ["Profit", "$", "1,199,700"],
    ]
    assert grids(report(path, table(rows))) == [
        [["Line", "This year"], ["Revenue", "$ 1,200,000"], ["Costs", "(300)"], ["Profit", "$ 1,199,700"]]
    ]


def test_lists_and_forms_are_no_tables(path):
    def draw(canvas):
        lines = [("1.", "Open the box"), ("2.", "Take it out"), ("3.", "Plug it in"), ("", "")]
        for index, (left, right) in enumerate(
            [*lines, *[("", "")] * 4, ("Order:", "17"), ("Date:", "1.2.2024"), ("Sum:", "9")]
        ):
            canvas.drawString(72, 700 - 14 * index, left)
            canvas.drawString(140, 700 - 14 * index, right)

    assert grids(drawn(path, draw)) == []
