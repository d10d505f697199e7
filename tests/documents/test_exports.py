"""Files as spreadsheets and business software really save them."""

import pandas as pd
import pytest

from documents import load_table
from tests.documents.tables import described, loaded, plain, rendered, workbook, write

pytestmark = pytest.mark.usefixtures("folder")
XML_WORKBOOK = """<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="Unused"><Table/></Worksheet>
<Worksheet ss:Name="Sales"><Table>
<Row><Cell ss:MergeAcross="3"><Data ss:Type="String">Report</Data></Cell></Row>
<Row ss:Index="3"><Cell><Data ss:Type="String">region</Data></Cell>
 <Cell><Data ss:Type="String">day</Data></Cell><Cell><Data ss:Type="String">kg</Data></Cell>
 <Cell><Data ss:Type="String">paid</Data></Cell></Row>
<Row><Cell ss:MergeDown="1"><Data ss:Type="String">North</Data></Cell>
 <Cell><Data ss:Type="DateTime">2024-02-01T00:00:00.000</Data></Cell>
 <Cell><Data ss:Type="Number">12.125</Data></Cell><Cell><Data ss:Type="Boolean">1</Data></Cell></Row>
<Row><Cell ss:Index="3"><Data ss:Type="Number">7</Data></Cell>
 <Cell><Data ss:Type="Boolean">0</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def formatted(*cells):
    def formats(book):
        for row, (_, code) in enumerate(cells, 2):
            book["S"].cell(row, 2).number_format = code

    rows = [["item", "value"], *[["x", value] for value, _ in cells]]
    return load_table(workbook("t.xlsx", {"S": rows}, formats)).value.tolist()


def test_amounts_formatted_in_several_currencies_cannot_be_added_up():
    assert formatted((5, '"$"#,##0'), (6.5, "#,##0.00\\ [$€-407]")) == ["$ 5", "€ 6.5"]
    assert "several currencies" in rendered("t.xlsx")


def test_one_currency_in_several_formats_is_numbers():
    assert formatted((5.125, '#,##0 "€"'), (6, "[$EUR] 0"), (7, "[$-409]0.00")) == [5.125, 6, 7]


def test_stacked_tables_may_each_have_a_currency():
    def formats(book):
        for row, sign in ((2, "$"), (3, "$"), (6, "€"), (7, "€")):
            book["S"].cell(row, 2).number_format = f'"{sign}"0.00'

    rows = [["item", "usd"], ["a", 1.125], ["b", -2], [], ["part", "eur"], ["c", 3.125], ["d", 4]]
    workbook("t.xlsx", {"S": rows}, formats)
    assert load_table("t.xlsx", 0).usd.tolist() == [1.125, -2]
    assert load_table("t.xlsx", 1).eur.tolist() == [3.125, 4]


def test_codes_formatted_with_dashes_keep_their_zeros():
    assert formatted((12345678, "00000\\-0000"), (12345678, "000-00-0000")) == ["01234-5678", "012-34-5678"]


@pytest.mark.parametrize(("zero", "amount"), [(" $ -   ", " $ 1,200.50 "), ("-   €", "1.200,50 €")])
def test_the_accounting_dash_is_zero_and_a_bare_one_is_null(zero, amount):
    assert loaded(f"item;cost\na;{amount}\nb;{zero}\nc;-\n")[1:] == [["a", 1200.5], ["b", 0], ["c", None]]


def test_ids_that_a_spreadsheet_rounded_are_pointed_out():
    assert "cut off its last digits" in rendered(write("t.csv", "card,n\n4.11111E+15,1\n5.50001E+15,2\n"))
    assert "cut off" not in rendered(write("t.csv", "mass,n\n4.11111E+05,1\n5.5E+15,2\n"))


def test_spreadsheet_dates_with_a_time_are_pointed_out():
    assert "may be spreadsheet dates" in rendered(write("t.csv", "joined,n\n45306.5,1\n45307.25,2\n"))


def test_lines_saved_as_single_cells_are_split():
    rows = [["name", "price"], ["a", 2.5], ["b, c", 3]]
    assert loaded('"name,price"\n"a,2.5"\n"""b, c"",3"\n') == rows
    assert plain(load_table(workbook("t.xlsx", {"S": [["name;price"], ["a;2,5"], ["b, c;3"]]}))) == rows


@pytest.mark.parametrize("cells", [["1,5", "2,5", "3,25"], ["Last, First", "Lee, Ann"], ["a,b", "c,d\ne,f"]])
def test_a_single_column_whose_values_hold_commas_stays_one(cells):
    assert len(loaded("".join(f'"{cell}"\n' for cell in cells))[0]) == 1


def test_exports_joined_end_to_end_are_one_table():
    part = '\ufeff"name","n"\r\n"a",1\r\n"b",2\r\n'
    assert loaded(part * 2) == [["name", "n"], *[["a", 1], ["b", 2]] * 2]


def test_the_row_numbers_of_r_do_not_shift_the_names():
    rows = loaded('"kind"\t"mass"\n"1"\t"a"\t2.5\n"2"\t"b"\t3.5\n')
    assert rows == [["column_1", "kind", "mass"], [1, "a", 2.5], [2, "b", 3.5]]
    with pytest.raises(ValueError, match="start the header with a separator"):
        loaded("kind\tmass\nx\ta\t2.5\ny\tb\t3.5\n")


@pytest.mark.parametrize("name", ["t.xls", "t.xlsx"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "text", ["city,n\nОмск,1\n", "<table><tr><td>city<td>n<tr><td>Омск<td>1</table>"], ids=["csv", "html"]
)
def test_text_named_as_a_workbook_is_read_as_what_it_is(name, encoding, text):
    assert plain(load_table(write(name, text, encoding))) == [["city", "n"], ["Омск", 1]]


@pytest.mark.parametrize("name", ["t.xls", "t.xml"])
def test_an_xml_workbook_is_read_as_its_sheets(name):
    assert plain(load_table(write(name, XML_WORKBOOK), "Sales")) == [
        ["region", "day", "kg", "paid"],
        ["North", pd.Timestamp("2024-02-01"), 12.125, True],
        ["North", None, 7, False],
    ]
    assert described(name).tables[0].title == "Report"


def test_a_pdf_is_known_without_its_suffix():
    assert "not a PDF" in described(write("download", "%PDF-1.7\ncut short")).error


def test_an_xml_workbook_takes_formats_from_cells_columns_and_parent_styles():
    def row(*cells):
        return (
            "<Row>"
            + "".join(f'<Cell {s}><Data ss:Type="Number">{v}</Data></Cell>' for v, s in cells)
            + "</Row>"
        )

    text = XML_WORKBOOK.partition("<Worksheet")[0] + (
        '<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style><Style ss:ID="q" ss:Parent="p"/>'
        '<Style ss:ID="z"><NumberFormat ss:Format="00000"/></Style></Styles>'
        '<Worksheet ss:Name="S"><Table><Column ss:Index="2" ss:StyleID="p"/>'
        + row(("office", ""), ("share", ""))
        + row((1234, 'ss:StyleID="z"'), (0.07, ""))
        + row((90210, 'ss:StyleID="z"'), (0.125, 'ss:StyleID="q"'))
        + "</Table></Worksheet></Workbook>"
    )
    assert loaded(text, name="t.xls")[1:] == [["01234", 7], ["90210", 12.5]]
