import pytest

from documents import load_table
from tests.documents.tables import described, loaded, plain, rendered, write

pytestmark = pytest.mark.usefixtures("folder")

BODY = "city,units,price\nOslo,12,3.5\nLima,30,4.25\nPune,7,1.75\n"
TABLE = [["city", "units", "price"], ["Oslo", 12, 3.5], ["Lima", 30, 4.25], ["Pune", 7, 1.75]]


@pytest.mark.parametrize(
    "above",
    [
        "Sales report\n",
        "Sales report,,\n,,\n",
        "\n\nSales report\nFirst quarter\n\n",
        "# Exported: 2024-01-31\n# Source: shop, web\n",
        "Account,12345\nPeriod,2024-01\n",
        "Account:,North\nOwner:,Ann\n\n",
        "Report,Sales\nDate,2024-01-31\nCurrency,EUR\n\n",
        "Sales, first quarter\n\n",
        "sep=,\n",
    ],
)
def test_what_stands_above_the_header_is_not_data(above):
    assert loaded(above + BODY) == TABLE


@pytest.mark.parametrize(
    "below",
    [
        "\nSource: our shop\n",
        "Source: our shop,,\n",
        "* provisional\n",
        "Prices are shown without any sales tax\n",
        "(3 rows)\n",
        ",,\n,,\n",
        "Total,49,9.5\n",
        "TOTAL:,49,\n",
        "\nGrand Total,49,9.5\n\nNote: rounded\n",
        "Total,49,9.5\nAverage,16.3,3.17\n",
        "Summe,49,3.17\n",
        ",49,9.5\n",
        "All cities,49,\n",
        "\nCustomers served,1200,as of March\n",
        "\x1a",
        "Generated,2024-01-31\n",
        ",Subtotal,9.5\n,Tax,0.5\n,Total,10\n",
    ],
)
def test_what_stands_below_the_last_record_is_not_data(below):
    assert loaded(BODY + below) == TABLE


def test_what_is_set_apart_is_quoted_and_can_be_loaded():
    text = f"Sales report\n\n{BODY}Total,49,9.5\n\nSource: our shop\n"
    assert loaded(text, part="totals") == [TABLE[0], ["Total", 49, 9.5]]
    assert loaded(text, part="notes") == [["column_1"], ["Sales report"], ["Source: our shop"]]
    assert loaded(text, part="raw")[1:4] == [["Sales report", "", ""], ["", "", ""], TABLE[0]]
    for quoted in ('"Sales report"', "> Total | 49 | 9.5", "> Source: our shop", 'part="totals"'):
        assert quoted in rendered("t.csv")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("firm,sales\nBP,300\nShell,400\nTotal,250\n", 3),
        ("firm,sales\nBP,300\nTotal,250\nShell,400\n", 3),
        ("film,gross\nAlien,100\nHeat,180\nTotal Recall,261\n", 3),
        ("film,gross\nAlien,100\nHeat,180\nAll About Eve,8\n", 3),
        ("grade,n\nA,10\nB,20\nC,70\nD,100\n", 4),
        ("rating,n\nGood,10\nPoor,20\nAverage,12\n", 3),
        ("id,n\n1,1\n2,2\n3,3\n", 3),
        ("name,a,b\nAnn,1,2\nBob,3,4\nZed,,\n", 3),
        ("name,a,b\nZed,,\nAnn,1,2\nBob,3,4\n", 3),
        ("name,a,b\nAl,absent,sick\nAnn,1,2\nBob,3,4\nCy,5,6\n", 4),
        ("name,a,b\nAnn,1,2\nBob,3,4\nAl,absent,sick\nCy,5,6\nDi,7,8\n", 5),
        ("name,a,b\nAl,absent,sick\nAnn,1,2\nBob,3,4\nCy,5,6\nDi,absent,sick\nEd,7,8\n", 6),
        ("name,score\n,NA\nAnn,1\nBob,2\n", 3),
        ("a,b,c,d\n1,2,3,4\n2,4,6,8\n3,6,9,12\n", 3),
        ("name,a,b\nAnn,2000,2001\nBob,35,40\nCy,7,8\n", 3),
        ("name,pay\nAnn,15\n\nBob,2000\nCy,35\nDi,70\n", 4),
        ("name,city\nAnn,Oslo\n\nBob,Lima\n", 2),
        ("name,city,note\nAnn,Oslo,new\n\nBob,Lima,\nCy,Pune,\n", 3),
        ("name,city\nAnn,\nBob,\nCy,Lima\nDi,\n", 4),
        ("name,n\n\nAnn,1\nBob,2\n", 2),
        ("name,n\r\r\nAnn,1\r\r\nBob,2\r\r\n", 2),
        ("# of items,name,n\n4,Ann,1\n5,Bob,2\n", 2),
        ("tag,n\n#red,1\n#blue,2\n", 2),
        ("id,name,note\n1,Ann,x\n2,,\n3,Cy,y\n4,,\n", 4),
        ("id,text\n1,Fine.\n2,ok\n,The last of them has no id at all.\n", 3),
        ("name\nAnn\nDoe, Jane\nBob\n", 3),
    ],
)
def test_records_that_look_unusual_stay_in_the_data(text, rows):
    table = loaded(text)
    assert len(table) - 1 == rows
    assert table[0][-1] == text.split()[0].split(",")[-1] or text.startswith("#")


def test_a_doubtful_total_is_pointed_out():
    write("t.csv", "firm,sales\nBP,300\nShell,400\nTotal,250\n")
    assert "may be totals: 'Total | 250'" in rendered("t.csv")


def test_subtotals_and_a_total_on_top_are_set_apart():
    text = "area,shop,n\nTotal,,100\nEast,a,10\nEast,b,20\nEast Total,,30\n"
    text += "West,c,30\nWest,d,40\nWest Total,,70\n"
    assert [row[2] for row in loaded(text)[1:]] == [10, 20, 30, 40]
    assert [row[2] for row in loaded(text, part="totals")[1:]] == [100, 30, 70]


def test_a_row_that_sums_the_others_is_a_total_under_any_name():
    text = "state,a,b\nUnited States,1000,460\nOhio,100,110\nUtah,200,120\nIowa,300,130\nMaine,400,100\n"
    assert [row[0] for row in loaded(text)[1:]] == ["Ohio", "Utah", "Iowa", "Maine"]


def test_an_overall_rate_is_a_total_although_it_is_no_sum():
    assert loaded("area,rate\nN,5.5%\nS,6.5%\nTotal,6.1%\n")[1:] == [["N", 5.5], ["S", 6.5]]


def test_export_details_as_wide_as_the_table_are_not_its_header():
    assert loaded("Report date,2024-01-31\narea,n\nN,1\nS,2\n") == [["area", "n"], ["N", 1], ["S", 2]]


def test_a_total_label_does_not_turn_its_column_into_text():
    assert loaded("year,n\n2020,5\n2021,6\nTotal,11\n") == [["year", "n"], [2020, 5], [2021, 6]]


def test_section_headings_become_a_column():
    text = "item,2023,2024\nIncome,,\nSales,50,60\nRent,5,6\nTotal income,55,66\n\nCosts,,\nWages,30,35\n"
    assert loaded(text) == [
        ["item", "2023", "2024", "section"],
        ["Sales", 50, 60, "Income"],
        ["Rent", 5, 6, "Income"],
        ["Wages", 30, 35, "Costs"],
    ]


def test_a_header_repeated_on_every_page_is_left_out():
    assert loaded(BODY + BODY + "\n" + BODY) == [TABLE[0], *TABLE[1:] * 3]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",2023,,2024,\nregion,Q1,Q2,Q1,Q2", ["region", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"]),
        (
            "region,Sales,,Costs,\n,in,out,in,out",
            ["region", "Sales in", "Sales out", "Costs in", "Costs out"],
        ),
        (
            "region,Sales,Sales,Costs,Costs\n,2023,2024,2023,2024",
            ["region", "Sales 2023", "Sales 2024", "Costs 2023", "Costs 2024"],
        ),
        (",Men,,Women,\nregion,a,b,c,d", ["region", "Men a", "Men b", "Women c", "Women d"]),
        ("region,a,b,c,d\n,kg,EUR,%,-", ["region", "a kg", "b EUR", "c %", "d"]),
        ("region,2021,2022,2023,2024", ["region", "2021", "2022", "2023", "2024"]),
        ("region,1,2,3,4", ["region", "1", "2", "3", "4"]),
        (
            "region,2024-01-31,2024-02-29,2024-03-31,Total",
            ["region", "2024-01-31", "2024-02-29", "2024-03-31", "Total"],
        ),
        ("region,NA,EU,,EU", ["region", "NA", "EU", "column_4", "EU_2"]),
        (",0,1,2,3", ["column_1", "0", "1", "2", "3"]),
    ],
)
def test_headers_of_many_builds_give_plain_names(header, names):
    rows = [["North", 15, 27, 31, 48], ["South", 52, 66, 79, 83]]
    assert loaded(f"{header}\nNorth,15,27,31,48\nSouth,52,66,79,83\n") == [names, *rows]


def test_a_file_without_a_header_keeps_its_first_row():
    assert loaded("Ann,31,1.5\nBob,45,2.5\n")[1:] == [["Ann", 31, 1.5], ["Bob", 45, 2.5]]
    assert "No header row" in rendered("t.csv")


@pytest.mark.parametrize("between", ["\nStaff\n", ",,\n,,\nStaff,,\n,,\n", "Staff\n"])
def test_stacked_tables_are_found_and_the_error_lists_them(between):
    write("t.csv", f"Sales\n{BODY}{between}name,age\nAnn,31\nBob,45\n")
    assert plain(load_table("t.csv", 0)) == TABLE
    assert plain(load_table("t.csv", "Staff")) == [["name", "age"], ["Ann", 31], ["Bob", 45]]
    assert 'load_table("t.csv", 1) "Staff": 2 rows' in rendered("t.csv")
    with pytest.raises(
        ValueError, match=r"t\.csv: It has 2 tables.*0 \(Sales, 3 rows\); 1 \(Staff, 2 rows\)"
    ):
        load_table("t.csv")


def test_tables_side_by_side_are_parted_but_a_spacer_column_is_not():
    text = "city,n,,name,age\nOslo,1,,Ann,31\nLima,2,,Bob,45\nPune,4,,,\n"
    assert loaded(text, 1) == [["name", "age"], ["Ann", 31], ["Bob", 45]]
    assert loaded("city,a,,b,c\nOslo,1,,2,3\nLima,4,,5,6\n")[1] == ["Oslo", 1, 2, 3]


def test_a_trailing_separator_shifts_nothing():
    assert loaded("a,b\n1,x,\n2,y,\n") == [["a", "b"], [1, "x"], [2, "y"]]


def test_a_row_shifted_by_a_stray_separator_is_refused_until_allowed():
    text = "name,amount\nAnn,5\nBob,1,234\nCy,7\n"
    with pytest.raises(ValueError, match=r"first in row 3: 'Bob \| 1 \| 234'.*lenient=True"):
        loaded(text)
    assert loaded(text, lenient=True)[2] == ["Bob", 1, 234]


def test_a_table_with_only_a_header_has_no_rows():
    assert loaded("a,b\n") == [["a", "b"]]
    assert described("t.csv").tables[0].rows == 0
