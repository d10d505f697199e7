"""Whether a value follows from its quote."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.agents.extraction.driver import Extraction, cite, schema_of

ANY = schema_of(field={})


def doubts(text, quote, value, schema=ANY, **options):
    return [code for code, _ in Extraction(text, schema, {"field": cite(quote, value)}, **options).issues]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("Gesamt 1.234,50 €", 1234.5),
        ("Gesamt 1.234,50 €", "EUR"),
        ("Total $1,234.50", 1234.5),
        ("Total CHF 1'234.50", 1234.5),
        ("Total 1\u202f234,50 €", 1234.5),
        ("Total ₹1,23,456.00", 123456),
        ("Credit:  (45.10)", -45.1),
        ("Credit 45.10-", -45.1),
        ("VAT 19 %", 0.19),
        ("Fee $1.2 million", 1_200_000),
        ("Total CA $12.00", "CAD"),
        ("Total -12.00", "-12.00"),
        ("Credit:  (45.10)", "-45.10"),
        ("Invoice no:-17", "17"),
        ("Data 3 d’abril del 2024", "2024-04-03"),
        ("Date 31/01/2024", "2024-01-31"),
        ("Datum 3. März 2024", "2024-03-03"),
        ("Issued March 3rd, 2024", "2024-03-03"),
        ("Invoice no. 00123", "00123"),
    ],
)
def test_a_value_follows_from_its_usual_spellings(line, value):
    assert doubts(line, line, value) == []


@pytest.mark.parametrize(
    ("line", "quote", "value"),
    [
        ("Total 1,234.50", "Total 1,234.50", 1243.5),
        ("Total 1,234.50", "Total 1,234", 1234),
        ("Total 1,234.50", "1,234.50", 1234.5),
        ("Total 1,234.50", "Total 1,234.60", 1234.6),
        ("Total -12.00", "Total 12.00", 12),
        ("Total -12.00", "Total -12.00", "12.00"),
        ("Total 12", "Total 12", "-12"),
        ("Fee $1.2 million", "Fee $1.2 million", 1200),
        ("Total 12.00 €", "Total 12.00 €", "USD"),
        ("Invoice no. A-1234-B", "Invoice no. A-1234", "A-1234"),
        ("Invoice no. 00123", "Invoice no. 00123", "123"),
        ("Date 31/01/2024", "Date 31/01/2024", "2024-01-30"),
        ("Total 80.00    Balance 15.00", "Total ... 15.00", 15),
    ],
)
def test_a_value_that_the_text_does_not_bear_out_is_unsupported(line, quote, value):
    assert doubts(line, quote, value) == ["unsupported"]


def test_a_label_may_stand_over_its_value():
    text = "Number      Customer\n4711        Alder Foods"
    assert doubts(text, "Number ... 4711", "4711") == []
    text = "Reference      Issued\nR1-000001      1 Apr 2025"
    assert doubts(text, "Issued 1 Apr 2025", "2025-04-01") == []


def test_the_order_of_a_date_is_settled_by_the_document_and_then_by_the_locale():
    line, february, january = "Date 01/02/2024", "2024-02-01", "2024-01-02"
    assert doubts(line, line, february) == ["ambiguous"]
    assert doubts(line, line, february, locale="en_GB") == []
    assert doubts(line, line, february, locale="en_US") == ["unsupported"]
    settled = f"{line}\nDue 28/02/2024"
    assert doubts(settled, line, february, locale="en_US") == []
    assert doubts(settled, line, january, locale="en_US") == ["unsupported"]


def test_the_decimal_mark_is_settled_by_the_document_and_then_by_the_locale():
    line = "Weight 12.500"
    assert doubts(line, line, 12500) == ["ambiguous"]
    assert doubts(line, line, 12500, locale="de_DE") == []
    assert doubts(f"{line}\nTotal 3.99", line, 12500, locale="de_DE") == ["unsupported"]


def test_a_dollar_sign_is_the_dollar_that_the_document_names():
    text = "Total $40.00\nAll prices in CAD"
    assert doubts(text, "Total $40.00", "CAD") == []
    assert doubts(text, "Total $40.00", "USD") == ["ambiguous"]
    assert doubts("Total CA $40.00", "Total CA $40.00", "USD") == ["ambiguous"]


@pytest.mark.parametrize(("field", "value"), [({"enum": ["paid", "open"]}, "paid"), ({}, True)])
def test_a_judgement_needs_a_quote_and_is_marked_inferred(field, value):
    schema, text = schema_of(field=field), "Thank you for your payment"
    assert Extraction(text, schema, {"field": cite(text, value)}).evidence["/field"].support == "inferred"
    assert doubts(text, "Paid in full", value, schema) == ["unsupported"]


@pytest.mark.parametrize("field", [{"enum": [7, 19]}, {"anyOf": [{"type": "number"}, {"const": "exempt"}]}])
def test_a_number_is_read_although_its_field_has_choices(field):
    line, schema = "VAT 7 %", schema_of(field=field)
    assert doubts(line, line, 7, schema) == []
    assert doubts(line, line, 19, schema) == ["unsupported"]


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.integers(1, 10**5))
def test_an_amount_supports_itself_and_no_other(cents, marks, error):
    line = f"Total {Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert doubts(line, line, cents / 100) == []
    assert doubts(line, line, (cents + error) / 100) == ["unsupported"]


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]))
def test_a_date_with_day_and_month_swapped_never_passes(day, spelling):
    line = f"Date {day:{spelling}}"
    assert doubts(line, line, str(day)) in ([], ["ambiguous"])
    if day.month != day.day <= 12:
        assert doubts(line, line, str(date(day.year, day.day, day.month)))
