import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.analysis.answers import agrees, asked_decimals
from agents.declared import written
from datamill.models.results import Declared

TABLE = {"columns": ["region", "total"], "rows": [["North", 219.75], ["South", -80.25]]}


def declared(value):
    kinds = {list: "list", dict: "table", str: "text"}
    return Declared(type=kinds.get(type(value), "number"), value=value)


@pytest.mark.parametrize(
    ("answer", "value", "wishes"),
    [
        ("2,111,635", 2111635, ""),
        ("$5,435 million", 5435, "in millions"),
        ("13.1628", 13.162794, "Round to 4 decimal places"),
        ("0.52", 0.52004, "to three decimals"),
        ("52.3%", 0.52312, ""),
        ("52.3%", 52.312, "What percentage?"),
        ("52%", 0.52312, "to the nearest percent"),
        ("–12.5", -12.5, ""),
        ("共300元", 300, ""),
        ("0.67", 2 / 3, ""),
        ("-€12.50", -12.5, ""),
        ("EUR 0.120132", 0.1201317, "6 decimals"),
        ("2.68", 2.675, "2 decimal places"),
        ("0.3", 0.1 + 0.2, ""),
        ("1.2e-7", 0.00000012, ""),
        ("14", 13.6, "Give an integer"),
        ("27 states in 2024", 27, "How many in 2024?"),
        ("123456789012345678901234567890123", 123456789012345678901234567890123, ""),
        ("**bank account.**", "Bank Account", ""),
        ("Yes", "True", ""),
        ("(none)", "(none)", ""),
        ("2010, 2011 and 2019", [2010, 2011, 2019], ""),
        ("100,101,103", [100, 101, 103], ""),
        ("- Prizes, Sweepstakes\n- Auto", ["Prizes, Sweepstakes", "Auto"], ""),
        ("", [], ""),
        ("North: 219.75; South: -80.25", TABLE, ""),
        ("| region | total |\n|:--|--:|\n| North | 219.75 |\n| South | -80.25 |", TABLE, ""),
    ],
)
def test_an_answer_that_says_what_was_declared_agrees(answer, value, wishes):
    assert agrees(answer, declared(value), wishes)


@pytest.mark.parametrize(
    ("answer", "value", "wishes"),
    [
        ("13.16", 13.162794, "Round to 4 decimal places"),
        ("13.1627", 13.162794, "Round to 4 decimal places"),
        ("13", 13.162794, ""),
        ("0", 0.4, ""),
        ("0.00", 0.004, ""),
        ("2.1 million", 2111635, ""),
        ("2 million", 2411635.2, "to the nearest dollar"),
        ("300 million", 300, ""),
        ("0.52%", 0.523, "What share?"),
        ("0", 0.37, "What is the margin of the company as a whole?"),
        ("–12.5", 12.5, ""),
        ("A-", "A", ""),
        ("12.5", -12.5, ""),
        ("-12.5", 12.5, ""),
        ("523", 0.523, ""),
        ("26 or 27", 27, ""),
        ("none", 27, ""),
        ("12345678901234568", 12345678901234567, ""),
        ("not Bank Account", "Bank Account", ""),
        ("Bank", "Bank Account", ""),
        ("North America", "North", ""),
        ("No", "True", ""),
        ("1234", "01234", ""),
        ("2010, 2011", [2010, 2011, 2019], ""),
        ("2011, 2010", [2010, 2011], ""),
        ("2010, 2011, 2012", [2010, 2011], ""),
        ("ab", ["a", "b"], ""),
        ("North: 219.75; South: 80.25", TABLE, ""),
    ],
)
def test_an_answer_that_says_something_else_does_not(answer, value, wishes):
    assert not agrees(answer, declared(value), wishes)


@pytest.mark.parametrize(
    ("wishes", "decimals"),
    [
        ("What is the top 3?", None),
        ("Which are the top 3 places by revenue?", None),
        ("to the nearest cent", 2),
        ("as a whole number", 0),
        ("to the nearest whole unit", 0),
        ("rounded to 2 dp", 2),
        ("Round to 4 places", 4),
        ("Give 2 decimals.\nNo: as an integer.", 0),
    ],
)
def test_the_precision_that_a_question_asks_for(wishes, decimals):
    assert asked_decimals(wishes) == decimals


@given(st.floats(-1e9, 1e9), st.integers(0, 5), st.sampled_from(["", ","]))
def test_a_rounding_agrees_and_its_neighbours_do_not(value, decimals, grouping):
    wishes = f"Round to {decimals} decimal places."
    rounded = round(value, decimals)
    assert agrees(f"{rounded:{grouping}.{decimals}f}", declared(value), wishes)
    for off in (-2, 2):
        assert not agrees(f"{rounded + off * 10**-decimals:{grouping}.{decimals}f}", declared(value), wishes)


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=8), st.sampled_from([", ", "\n", "; "]))
def test_a_list_agrees_only_when_whole(numbers, separator):
    assert agrees(separator.join(map(str, numbers)), declared(numbers), "")
    assert not agrees(separator.join(map(str, numbers[1:])), declared(numbers), "")


def test_the_declared_result_is_written_as_asked():
    assert written(declared([1, 2.5, "a"]), 2) == "1, 2.50, a"
    assert written(declared(TABLE), None).splitlines()[2] == "| North | 219.75 |"


def test_a_precision_meant_for_one_column_does_not_round_another_away():
    table = declared({"columns": ["margin", "revenue"], "rows": [[0.37, 1200.0]]})
    assert written(table, 0).splitlines()[2] == "| 0.37 | 1200 |"
