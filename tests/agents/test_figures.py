"""The figures that an explanation or a task's output may state."""

import pytest

from agents.figures import unsupported


@pytest.mark.parametrize(
    ("explanation", "invented"),
    [
        ("Revenue fell 12.3% to $1.2 million in Q3 of 2023-2024.", []),
        ("That is 1,234,568, over 41 rows.", []),
        ("Revenue fell 12.4% over 42 rows.", ["12.4%", "42"]),
        ("It came to EUR999, CAD998 or 1.3m.", ["999", "998", "1.3m"]),
        ("共41行，总额为９９９元", ["999"]),
        ("## 1. Rows\n\n2) There are 41.", []),
    ],
)
def test_figures_in_an_explanation_must_be_roundings_of_printed_ones(explanation, invented):
    assert unsupported(explanation, ["2023 to 2024", "change -0.12345\ntotal 1234567.8\nrows 41"]) == invented


@pytest.mark.parametrize(
    ("source", "script", "invented"),
    [
        ("total 12", "", ["12 million", "12%"]),
        ("total, in millions: 12", "", ["12%"]),
        ("total 12", "share = part / whole * 100", ["12 million"]),
        ("total 12000000, share 0.12", "", []),
    ],
)
def test_a_scale_is_not_added_to_a_value_unless_the_work_names_it(source, script, invented):
    assert unsupported("It is 12 million, or 12%.", [source], [script]) == invented


def test_backticks_hide_the_digits_of_names_and_of_quoted_code_only():
    text = "`2019 sales.csv` has `week_52`, where `age > 65` gives `9,999 USD`. The limit is 65."
    assert unsupported(text, ["nothing"], ["old = people.query('age > 65')"]) == ["9,999", "65"]
