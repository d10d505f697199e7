"""Repairs, second looks, rules and long documents."""

import re

import pytest

from agents.effects import StepFailed
from tests.agents.extraction.driver import Extraction, cite, schema_of

NUMBER = {"type": "number"}
TOTALS = schema_of(["total"], net=NUMBER, tax=NUMBER, total=NUMBER)
TEXT = "Net 100.00\nTax 19.00\nTotal 119.00"
RIGHT = {"net": cite("Net 100.00", 100), "tax": cite("Tax 19.00", 19), "total": cite("Total 119.00", 119)}
ROWS = schema_of(lines={"type": "array", "items": schema_of(quantity=NUMBER, amount=NUMBER)}, total=NUMBER)


def test_a_sound_reply_takes_one_call():
    done = Extraction(f"Cover\f{TEXT}", TOTALS, RIGHT, rules=["net + tax == total"])
    assert (done.phases, done.outcome.stop_reason) == (["read", "extract"], "completed")
    assert done.data == {"net": 100, "tax": 19, "total": 119}
    assert (done.evidence["/total"].quote, done.evidence["/total"].page) == ("Total 119.00", 2)


def test_a_field_that_the_document_lacks_is_null():
    done = Extraction("Total 119.00", TOTALS, {"total": RIGHT["total"]}, rules=["net + tax == total"])
    assert (done.data, done.issues) == ({"net": None, "tax": None, "total": 119}, [])


def test_a_fault_gets_one_repair():
    wrong = RIGHT | {"tax": cite("Tax 19.00", "nineteen")}
    mended = Extraction(TEXT, TOTALS, wrong, RIGHT)
    assert mended.issues == []
    assert "/tax" in mended.requests[1].body

    stubborn = Extraction(TEXT, TOTALS, wrong)
    assert (len(stubborn.requests), stubborn.outcome.stop_reason) == (2, "needs_review")
    assert set(stubborn.issues) == {("unsupported", "/tax"), ("schema", "/tax")}


def test_a_reply_that_is_twice_unusable_fails_the_file():
    with pytest.raises(StepFailed, match="unusable twice"):
        Extraction(TEXT, TOTALS, "I cannot.")


def test_a_failed_rule_needs_review_and_is_kept_from_the_model():
    text, reply = TEXT.replace("119", "120"), RIGHT | {"total": cite("Total 120.00", 120)}
    done = Extraction(text, TOTALS, reply, rules=["net + tax == total"])
    assert (done.issues, len(done.requests)) == ([("rule", None)], 1)
    assert "119 against 120" in done.result.issues[0].message


def test_a_missing_required_field_gets_a_look_at_the_page():
    seen = {"/total": cite("Total 119.00", 119, image=1)}
    done = Extraction("Net 100.00", TOTALS, {"net": RIGHT["net"]}, seen, bundle="pages")
    assert [bool(request.images) for request in done.requests] == [False, True]
    assert (done.data["total"], done.issues) == (119, [("image_only", "/total")])

    still = Extraction("Net 100.00", TOTALS, {"net": RIGHT["net"]}, {"/total": None}, bundle="pages")
    assert still.issues == [("missing", "/total")]


def test_a_model_cannot_cite_an_image_that_it_was_not_shown():
    done = Extraction("Net 100.00", TOTALS, {"total": cite("Total 119.00", 119, image=1)})
    assert done.issues == [("unsupported", "/total")]


def test_what_is_read_from_a_scan_needs_review():
    done = Extraction(TEXT, TOTALS, RIGHT, scans=[1], bundle="pages")
    assert {code for code, _ in done.issues} == {"image_only"}


def row(quantity, line=None):
    return cite(f"Bolt {quantity} 2.50", {"quantity": quantity, "amount": 2.5}, line)


def test_rows_that_are_printed_twice_are_kept_and_no_others_double():
    text = "Bolt  1  2.50\nBolt  1  2.50\nBolt  3  2.50"
    assert Extraction(text, ROWS, {"lines": [row(1), row(1), row(3)]}).issues == []
    assert Extraction(text, ROWS, {"lines": [row(1), row(1), row(3), row(3)]}).issues == [
        ("rows", "/lines/3")
    ]
    assert Extraction(text, ROWS, {"lines": [row(1), row(3)]}).issues == [("rows", "/lines")]


def every_row_shown(request):
    """Also those that belong to another part, as a careless model would."""
    shown = re.findall(r"^(\d+)\|Bolt  (\d+)", request.body, re.MULTILINE)
    total = cite("Total 9.00", 9) if "Total 9.00" in request.body else None
    return {"lines": [row(int(quantity), int(line)) for line, quantity in shown], "total": total}


def long_invoice(quantities):
    return "".join(f"Bolt  {each}  2.50\n" + "\f" * (at % 37 == 36) for at, each in enumerate(quantities))


def test_a_long_document_is_merged_with_no_line_dropped_or_doubled():
    quantities = [1 + at % 3 // 2 for at in range(400)]
    done = Extraction(long_invoice(quantities) + "Total 9.00", ROWS, every_row_shown)
    assert len(done.requests) == 5
    assert [each["quantity"] for each in done.data["lines"]] == quantities
    assert (done.data["total"], done.issues) == (9, [])


def test_a_reply_that_is_cut_off_halves_the_part():
    done = Extraction(long_invoice(range(1, 71)), ROWS, StepFailed("truncated", "Cut off."), every_row_shown)
    assert [each["quantity"] for each in done.data["lines"]] == list(range(1, 71))
    assert done.phases.count("extract") == 3


def test_parts_that_disagree_need_review():
    def reply(request):
        return every_row_shown(request) | ({"total": cite("Sum 7.00", 7)} if "Sum" in request.body else {})

    text = long_invoice(range(1, 41)) + "Sum 7.00\n" + long_invoice(range(41, 160)) + "Total 9.00"
    assert Extraction(text, ROWS, reply).issues == [("conflict", "/total")]
