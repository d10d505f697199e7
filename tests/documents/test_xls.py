import struct
from datetime import date
from pathlib import Path

import pytest
import xlwt

from documents import load_table
from tests.documents.tables import described, plain, rendered, workbook, write

pytestmark = pytest.mark.usefixtures("folder")

DOLLARS, EUROS = '"$"#,##0.00', "#,##0.00\\ [$€-407]"
SHARES = [[("k", ""), ("share", "")], [("a", ""), (0.125, "0.0%")]]


def xls(sheets, prepare=None):
    """Each cell is a value and its format."""
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for top, row in enumerate(rows):
            for left, (value, code) in enumerate(row):
                sheet.write(top, left, value, xlwt.easyxf(num_format_str=code or "General"))
    if prepare:
        prepare(book)
    book.save("t.xls")
    return "t.xls"


def xlsx(rows):
    def fill(book):
        for top, row in enumerate(rows, 1):
            for left, (value, code) in enumerate(row, 1):
                book["S"].cell(top, left, value).number_format = code or "General"

    return workbook("t.xlsx", {"S": []}, fill)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([(0.07, "0%"), (0.12345, "0.00%"), (-0.5, "0.0%")], [7, 12.345, -50]),
        ([(7, '0"%"'), (1.125, "0.00")], [7, 1.125]),
        ([(1234, "00000"), (90210, "00000")], ["01234", "90210"]),
        ([(1234, "000\\-00\\-0000")], ["000-00-1234"]),
        ([(5, DOLLARS), (6.5, DOLLARS)], [5, 6.5]),
        ([(5, DOLLARS), (6.5, EUROS)], ["$ 5", "€ 6.5"]),
        ([(5, DOLLARS), (None, EUROS), (6.5, DOLLARS)], [5, None, 6.5]),
        ([(date(2024, 2, 1), "[$-409]d-mmm-yy"), ("n/a", "0%"), ("soon", "")], ["2024-02-01", "n/a", "soon"]),
    ],
)
def test_a_sheet_loads_the_same_from_xls_as_from_xlsx(cells, values):
    margin = (None, "")
    rows = [[], [margin, ("k", ""), ("value", "")]]
    rows += [[margin, (f"row {index}", ""), cell] for index, cell in enumerate(cells)]
    old, new = xls({"S": rows}), xlsx(rows)
    assert [value for _, value in plain(load_table(old))[1:]] == values
    assert described(old).tables == described(new).tables
    assert described(old).warnings == []


def test_each_sheet_has_its_own_formats():
    xls({"Plain": [SHARES[0], [("a", ""), (0.125, "")]], "Blank": [], "Übersicht": SHARES})
    assert [load_table("t.xls", name).share[0] for name in ("Plain", "Übersicht")] == [0.125, 12.5]


def test_merged_labels_are_repeated_and_hidden_rows_pointed_out():
    def prepare(book):
        sheet = book.get_sheet(0)
        sheet.merge(1, 2, 0, 0)
        sheet.write(2, 1, 0.5, xlwt.easyxf(num_format_str="0%"))
        sheet.row(2).hidden = True

    assert plain(load_table(xls({"S": SHARES}, prepare)))[1:] == [["a", 12.5], ["a", 50]]
    assert "1 row hidden" in rendered("t.xls")


def test_a_file_whose_formats_are_damaged_gives_its_values_and_a_warning():
    data = Path(xls({"S": SHARES})).read_bytes()
    cell = struct.pack("<4H", 0x203, 14, 1, 1)  # The record of the number in B2, up to its style.
    style = data.index(cell) + len(cell)
    write("t.xls", data[:style] + struct.pack("<H", 999) + data[style + 2 :])
    assert load_table("t.xls").share.tolist() == [0.125]
    assert "12.5% loads as 0.125" in rendered("t.xls")


@pytest.mark.parametrize("code", ["00000", "0%"])
@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_a_number_that_is_not_finite_is_left_unformatted(value, code):
    data = Path(xls({"S": [SHARES[0], [("a", ""), (0.125, code)]]})).read_bytes()
    write("t.xls", data.replace(struct.pack("<d", 0.125), struct.pack("<d", value)))
    assert load_table("t.xls", part="raw").iloc[1, 1] == str(value)
