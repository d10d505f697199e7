"""The checks on the writer's citations and figures."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.research.checks import check
from agents.research.passages import read
from tests.agents.research.scripted import CHART, research, verified

STATE = research(
    verified(
        "1234567.891",
        "What did the top 5 shops sell in 2024, in orders of 30 or more since 2024-03-01?",
        explanation="It adds 48 rows, of which 0.125 are returns. The top 5 are open 77 hours.",
        stdout="rows 48\nreturns 0.125\nindex 91 92 93",
        code="load_table('q_17.csv')",
        artifacts=[CHART],
    ),
    verified(
        "| region | share |\n| --- | --- |\n| North | 61.54 |\n| South | -38.46 |", "Shares in percent?"
    ),
    {"question": "What is the margin?", "status": "failed", "stdout": "999"},
    question="Why did sales fall over 40% in 2023?",
)


@pytest.mark.parametrize(
    "text",
    [
        "Sales were 1,234,567.89 [1].",
        "Sales were $1.2 million [1].",
        "Of 48 rows, 12.5% are returns [1].",
        "North has 61.5% [2], and sales were 1,234,568 [1].",
        "North has 62% of 1.23m [1] [2].",
        "South lost 38.46 [2].",
        "North [2] has 61.54.",
        "The top 5 sold most in 2024, in orders of 30 or more since 2024-03-01 [1].",
        "2023 is not covered [1].",
        "It comes from `q_17.csv` [1].",
        "**North** leads in Q3 [2].",
        "## Sales in 2024\n\nTwo things stand out:\n\n- North leads [2].\n- South trails [2].",
        "| Region | Share | Source |\n| --- | --- | --- |\n| North | 61.5% | [2] |",
        "| Region | Share [2] |\n| --- | --- |\n| North | 61.5% |",
    ],
)
def test_what_the_sub_questions_gave_passes_as_it_is(text):
    checked = check(text, STATE)
    assert checked.faults == []
    assert checked.draft.markdown.split() == text.split()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("North leads.", "no citation"),
        ("North leads [2]. So close the South.", "no citation"),
        ("North leads [4].", "no sub-question [4]"),
        ("North leads [0].", "no sub-question [0]"),
        ("North leads [2, 9].", "no sub-question [9]"),
        ("The margin is 999 [3].", "[3] is a gap"),
        ("The margin is 999 [1].", "result of [1]: 999"),
        ("North has 61.54 [1].", "result of [1]: 61.54"),
        ("North has 61.54 [1], of 48 rows [2].", "result of [1]: 61.54"),
        ("North [2] has 70.", "result of [2]: 70"),
        ("North has 61.6 [2].", "61.6"),
        ("There are 92 shops [1].", "92"),  # printed, but not explained
        ("They open 77 hours [1].", "77"),  # explained, but not printed
        ("There are 5 shops [1].", ": 5"),
        ("The top 5 lead [2].", ": 5"),
        ("Sales fell over 40% [1].", "40%"),  # the user's premise
        ("It began in 2019 [1].", "2019"),
        ("Sales were 48 million [1].", "48 million"),
        ("Returns are 48% [1].", "48%"),
        ("There are forty shops [1].", "forty"),
        ("There are `500` shops [1].", "500"),
        ("There are 4**8**48 shops [1].", "4848"),
        ("There are 48\u200b48 shops [1].", "4848"),
        ("There are &#53;00 shops [1].", "500"),
        ("店は５００軒 [1]。", "500"),
        ("## Sales up 15%", "without a citation: 15%"),
        ("Sales rose 15%:", "without a citation: 15%"),
        ("| Region | Share |\n| --- | --- |\n| North | 61.5% |", "no citation"),
        ("| Region | 15% more |\n| --- | --- |\n| North | 61.5% [2] |", "15%"),
        ("![Sales](https://example.com/sales.png)", "No verified sub-question made this chart"),
        (f"![Up 15%]({CHART.name})", "15%"),
    ],
)
def test_anything_else_is_refused_and_left_out(text, fault):
    checked = check(text, STATE)
    assert len(checked.faults) == checked.draft.withheld == 1
    assert fault in checked.faults[0].rpartition('": ')[2]
    assert (checked.draft.markdown, checked.draft.cited) == ("", [])


def test_a_unit_that_the_sub_question_names_may_follow_the_figure():
    assert check("It is 48 million [1].", research(verified("48", "Sales, in millions?"))).faults == []


def test_only_the_faulty_passages_go_and_with_them_what_led_up_to_nothing():
    text = (
        "## Up 15%\n\n- North has 61.54 [2].\n- East has 12 [2].\n\n"
        "## Margins\n\nNote this:\n\nThe margin is thin [3]."
    )
    assert check(text, STATE).draft.markdown == "## Findings\n\n- North has 61.54 [2]."


def test_a_chart_is_credited_to_the_sub_question_that_drew_it():
    draft = check(f"![Sales [2]]({CHART.name})", STATE).draft
    assert (draft.markdown, draft.cited) == (f"![Chart]({CHART.name})\n\nSales [1]", [1])


AMOUNTS = st.decimals(min_value=1, max_value=10**9, places=4)
LAYOUTS = st.sampled_from(
    ["It is {} [{}].", "- It is **{}** [{}]", "It is ${} [{}], no less.", "| A | B |\n|-|-|\n| {} | [{}] |"]
)


@given(AMOUNTS, st.integers(0, 4), st.sampled_from(["", ","]), LAYOUTS)
def test_a_rounding_passes_and_one_that_is_off_by_its_last_digit_does_not(amount, places, commas, layout):
    state = research(verified(str(amount)))
    rounded, unit = round(amount, places), Decimal(1).scaleb(-places)
    wrong = rounded + unit if rounded >= amount else rounded - unit
    assert check(layout.format(f"{rounded:{commas}f}", 1), state).faults == []
    assert check(layout.format(f"{wrong:{commas}f}", 1), state).draft.markdown == ""


@given(
    st.lists(st.sampled_from(["verified", "unverified", "failed", "unanswerable", "pending"]), max_size=8),
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), LAYOUTS), max_size=8),
)
def test_a_finding_stays_just_when_it_cites_the_verified_sub_question_that_gave_it(statuses, findings):
    state = research(*(verified(str(700 + n)) | {"status": each} for n, each in enumerate(statuses, 1)))
    text = "\n\n".join(layout.format(700 + giver, cited) for giver, cited, layout in findings)
    sound = [n for giver, n, _ in findings if giver == n and ["", *statuses, *[""] * 9][n] == "verified"]

    draft = check(text, state).draft
    assert [number for passage in read(draft.markdown) for number in passage.cited] == sound
    assert draft.withheld == len(findings) - len(sound)
