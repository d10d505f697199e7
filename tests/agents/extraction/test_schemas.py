"""Schemas and rules: which are refused, and what they make of data."""

import pytest

from agents.extraction.rules import Rule
from agents.extraction.schemas import check, violations
from tests.agents.extraction.driver import INVOICE, RULES, schema_of

DATA = {"net": 0.3, "tax": 0.06, "total": 0.36, "discount": None, "lines": [{"amount": 0.1}, {"amount": 0.2}]}


def test_the_example_is_accepted():
    check(INVOICE, RULES, "de-DE")
    assert [Rule(rule).failure(DATA) for rule in RULES] == [None] * len(RULES)


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"type": "array"}, "root must be an object"),
        (schema_of(total={"type": "money"}), "/properties/total/type"),
        (schema_of(total={"$ref": "https://example.com/total.json"}), "ref"),
        (schema_of(child={"$ref": "#"}), "itself"),
        (schema_of(code={"pattern": "(a)\\1"}), "pattern"),
        (schema_of(note={"description": "x" * 100_000}), "longer than"),
    ],
)
def test_a_schema_that_cannot_be_used_is_refused(schema, cause):
    with pytest.raises(ValueError, match=cause):
        check(schema)


def test_references_and_many_optional_fields_are_taken():
    fields = {f"field{number}": {"$ref": "#/$defs/money"} for number in range(200)}
    schema = schema_of(**fields) | {"$defs": {"money": {"type": "number", "multipleOf": 0.01}}}
    assert violations(schema, {"field0": 19.99, "field1": None}) == []
    assert violations(schema, {"field0": 19.999}) == ["/field0: 19.999 is not a multiple of 0.01"]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("net + vat == total", "names the field 'vat'"),
        ("net + tax", "compares nothing"),
        ("net + seller == total", "mixes numbers"),
        ("net ** tax == total", "rules lack"),
        ("open('x') == 1", "rules lack"),
        ("seller.__class__ == 1", "mixes numbers"),
        ("net +", "does not parse"),
    ],
)
def test_a_rule_that_cannot_be_used_is_refused(rule, cause):
    with pytest.raises(ValueError, match=cause):
        check(INVOICE, [rule])


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("sum(lines.amount) == net", True),
        ("net + tax + 0.01 == total", True),
        ("net + tax + 0.02 == total", False),
        ("abs(net - total) <= 0.1", True),
        ("net == total or count(lines) == 2", True),
        ("lines.amount > 0.15", False),
        ("net - discount == total", True),
        ("net == total or net - discount == total", False),
        ("discount != null", False),
        ("null != discount", False),
        ("discount != None", False),
        ("null != net", True),
    ],
)
def test_rules(rule, holds):
    assert (Rule(rule).failure(DATA) is None) == holds
