import csv
import io

import pandas as pd
import pytest

from tests.documents.tables import loaded, rendered

pytestmark = pytest.mark.usefixtures("folder")


def column(cells, name="value", separator=";", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["item", name], *[["x", cell] for cell in cells]])
    return [row[1] for row in loaded(text.getvalue(), **options)[1:]]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.50", "7"], [1234.5, 7]),
        (["1.234,50", "7"], [1234.5, 7]),
        (["12.500", "1.000.000"], [12500, 1000000]),
        (["12.500", "0.125"], [12.5, 0.125]),
        (["1 234,5", "1\u00a0000", "2\u202f000"], [1234.5, 1000, 2000]),
        (["1'234.5", "12"], [1234.5, 12]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["$1,200", "-$5", "$-6", "($7)", "$ (8)"], [1200, -5, -6, -7, -8]),
        (["12,50 €", "-3 €"], [12.5, -3]),
        (["EUR 5", "6 EUR"], [5, 6]),
        (["(1,200.5)", "3-", "−4", "+5"], [-1200.5, -3, -4, 5]),
        (["12.5%", "-3 %", "(2%)"], [12.5, -3, -2]),
        (["$2,089M", "$1.1M", "$3B", "$700"], [2089000000, 1100000, 3000000000, 700]),
        (["1.2M", "850K"], [1200000, 850000]),
        (["2 million", "1.5 bn"], [2000000, 1500000000]),
        (["1,200.5*", "7 †"], [1200.5, 7]),
        (["5 kg", "7.5 kg"], [5, 7.5]),
        (["5 mm", "7 mm"], [5, 7]),
        (["5 kr", "7 kr"], [5, 7]),
        (["1.5e3", "1E5", "2e-3"], [1500, 100000, 0.002]),
        (["1.5", "inf", "-Infinity", "NaN"], [1.5, float("inf"), float("-inf"), None]),
        (["5", "n/a", "-", "#DIV/0!", "", "NULL"], [5, None, None, None, None, None]),
        ([".5", "0", " 7 "], [0.5, 0, 7]),
        (["TRUE", "false", ""], [True, False, None]),
    ],
)
def test_numbers_are_read_however_they_are_spelled(cells, values):
    assert column(cells) == values


@pytest.mark.parametrize(
    "cells",
    [
        ["01234", "90210"],
        ["12345678901234567", "12345678901234568"],
        ["NA", "EU", "None", "null"],
        ["NA", "NA"],
        ["1E5", "2E3", "310"],
        ["12B", "3B"],
        ["4K", "8K"],
        ["100m", "200m"],
        ["$5", "€6"],
        ["5%", "0.06"],
        ["1.5", "1,5"],
        ["+4915112345678", "+4930123456"],
        ["1.2.10", "1.3.11"],
        ["10.0.0.1", "192.168.1.20"],
        ["20 - 29", "30 - 39"],
        ["2024-01", "2024-02"],
        ["12:30", "13:45"],
        ["yes", "no"],
        ["31/01/2024", "01/31/2024"],
        ["2024-01-31 10:00", "2024-01-31 10:00Z"],
        ["12 Main 34", "15 High 22"],
        ["=1+1", "@x"],
    ],
)
def test_codes_and_mixtures_stay_as_typed(cells):
    assert column(cells) == cells


@pytest.mark.parametrize("name", ["zip", "Postal Code", "customerZipCode", "PLZ", "phone_number"])
def test_a_column_named_as_a_code_stays_text_without_any_leading_zero(name):
    assert column(["90210", "10001"], name) == ["90210", "10001"]


@pytest.mark.parametrize("name", ["Reports by phone", "zip_count", "tip"])
def test_a_name_that_only_mentions_a_code_still_holds_numbers(name):
    assert column(["90210", "10001"], name) == [90210, 10001]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31",
        "2024/1/31",
        "31/01/2024",
        "1/31/24",
        "31.01.2024",
        "31-Jan-24",
        "31JAN2024",
        "January 31st, 2024",
        "Wed, 31 Jan 2024",
        "31. Januar 2024",
        "31 de enero de 2024",
        "2024年1月31日",
        "1/31/2024 12:00 AM",
    ],
)
def test_the_usual_spellings_of_a_date_agree(cell):
    assert column([cell, ""]) == [pd.Timestamp("2024-01-31"), None]


def test_times_keep_their_hour_and_zones_become_utc():
    assert column(["1/31/2024 1:05:06.5 PM", "1/31/2024 12:30 pm"]) == [
        pd.Timestamp("2024-01-31 13:05:06.5"),
        pd.Timestamp("2024-01-31 12:30"),
    ]
    instant = pd.Timestamp("2024-01-31 10:00", tz="UTC")
    assert column(["2024-01-31T10:00:00Z", "2024-01-31T15:30:00+05:30"]) == [instant, instant]
    assert column(["31 Jan 2024 05:00 -0500", "31 Jan 2024 10:00 GMT"]) == [instant, instant]


def test_an_open_decimal_mark_stays_text_until_an_argument_settles_it():
    assert column(["12.500", "7"]) == ["12.500", "7"]
    assert "'12.500' could have a decimal mark or a thousands separator" in rendered("t.csv")
    assert column(["12.500", "7"], decimal=",") == [12500, 7]
    assert column(["12.500", "7"], decimal=".") == [12.5, 7]


def test_an_open_date_order_stays_text_until_an_argument_settles_it():
    assert column(["01/02/2024"]) == ["01/02/2024"]
    assert "'01/02/2024' could be day or month first" in rendered("t.csv")
    assert column(["01/02/2024"], dayfirst=True) == [pd.Timestamp("2024-02-01")]
    assert column(["01/02/2024"], dayfirst=False) == [pd.Timestamp("2024-01-02")]


def test_a_date_that_may_start_with_its_year_is_not_guessed():
    assert column(["24-01-31", "24-02-15"]) == ["24-01-31", "24-02-15"]


def test_one_late_value_settles_the_whole_column():
    assert column(["01/02/2024"] * 3000 + ["13/02/2024"])[0] == pd.Timestamp("2024-02-01")
    assert column(["12"] * 3000 + ["012"])[0] == "12"


def test_other_columns_settle_an_open_one_and_the_description_says_so():
    text = "n;price;due;paid\n12.500;3,5;01/02/2024;25/02/2024\n"
    assert loaded(text)[1][:3] == [12500, 3.5, pd.Timestamp("2024-02-01")]
    assert "12.500 → 12500" in rendered("t.csv")
    assert "01/02/2024 → 2024-02-01" in rendered("t.csv")
    assert loaded(text, decimal=".")[1][:2] == [12.5, 3.5]


def test_in_a_comma_separated_file_a_comma_groups_thousands_unless_overruled():
    assert column(["1,299", "264"], separator=",") == [1299, 264]
    assert column(["1,299", "264"], separator=",", decimal=",") == [1.299, 264]


def test_a_stray_word_keeps_a_column_text_and_is_named():
    assert column(["1,200.5", "about 7", "3"]) == ["1,200.5", "about 7", "3"]
    assert "1 other cell ('about 7')" in rendered("t.csv")
    assert column(["1,200.5", "about 7", "3"], lenient=True) == [1200.5, None, 3]
    assert column(["2024-02-30", "2024-02-28"], lenient=True) == [None, pd.Timestamp("2024-02-28")]


def test_the_description_shows_how_percents_and_scales_were_converted():
    loaded('item,share,loss\nx,0%,"$2,089M"\ny,25%,$5M\n')
    assert "25% → 25" in rendered("t.csv")
    assert "$2,089M → 2089000000" in rendered("t.csv")
