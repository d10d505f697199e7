"""Which files a recipe takes, and which it refuses."""

import pytest

from agents.recipes.running import BindRecipe, bind
from agents.recipes.shapes import inputs_of
from documents.bundle import Bundle
from documents.reading import read_to

SALES = "region,amount\nNorth,10\nSouth,25\n"
RENAMED = SALES.replace("amount", "total")
MONTHS = "region,Jan,Feb\nNorth,1,2\nSouth,3,5\n"
REFUNDS = "reason,amount\nLate,3\nLost,4\n"
SUM = "result = load_table('jan.csv')['amount'].sum()"


@pytest.fixture
def bound(tmp_path):
    def described(files):
        found = {}
        for name, content in files.items():
            (tmp_path / name).write_text(content)
            read_to(str(tmp_path / name), str(tmp_path / "bundle"))
            with Bundle(tmp_path / "bundle") as bundle:
                found[name] = bundle.description
        return found

    def binding(code, before, now, **chosen):
        request = BindRecipe(inputs=inputs_of(code, described(before)), chosen=chosen, read=list(now))
        return bind(request, described(now))

    return binding


@pytest.mark.parametrize("other", [{"jan.csv": SALES}, {"refunds.csv": REFUNDS}])
def test_a_file_that_does_not_fit_is_not_passed_over_for_another(bound, other):
    now = other | {"feb.csv": RENAMED}
    assert "feb.csv lacks the column 'amount'." in bound(SUM, {"jan.csv": SALES}, now).mismatches
    assert bound(SUM, {"jan.csv": SALES}, now, **{"jan.csv": next(iter(other))}).mismatches == []


def test_each_kind_of_file_that_a_pattern_finds_must_be_there_and_fit(bound):
    code = "orders, refunds = glob('orders*'), glob('refunds*')\nresult = f(orders, 'qty', 'amount')"
    orders = "qty,amount\n1,10\n2,25\n"
    before = {"orders1.csv": orders, "orders2.csv": orders, "refunds1.csv": REFUNDS}
    assert bound(code, before, {"orders7.csv": orders, "refunds7.csv": REFUNDS}).mismatches == []
    assert "refunds1.csv, and found none" in bound(code, before, {"orders7.csv": orders}).mismatches[0]
    renamed = before | {"orders3.csv": orders.replace("qty", "units")}
    assert bound(code, before, renamed).mismatches == ["orders3.csv lacks the column 'qty'."]


@pytest.mark.parametrize("use", [".set_index('region').values.sum()", ".loc[:, 'Jan':].sum().sum()"])
def test_a_column_of_numbers_that_is_used_unnamed_may_not_go_or_come_unseen(bound, use):
    code, before = f"result = load_table('a.csv'){use}", {"a.csv": MONTHS}
    assert bound(code, before, {"b.csv": "region,Jan\nNorth,1\nSouth,3\n"}).mismatches
    grown = bound(code, before, {"b.csv": "region,Jan,Feb,Mar\nNorth,1,2,9\nSouth,3,5,7\n"})
    assert grown.mismatches or grown.anomalies


def test_a_new_total_row_stops_only_a_script_that_would_add_it_in(bound):
    before, now = {"jan.csv": SALES}, {"feb.csv": f"{SALES}Total,35\n"}
    assert bound(SUM, before, now).mismatches == []
    assert "1 total row(s)" in bound(SUM.replace("load_table", "pd.read_csv"), before, now).mismatches[0]
