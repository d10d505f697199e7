import pytest

from agents.retrieval.selection import select
from tests.agents.retrieval.piles import described, never, pile


@pytest.fixture
def months(saved):
    def month(number):
        rows = [f"{'West' if number == 7 else 'East'},{number * 20 + row}\n" for row in range(number + 1)]
        extra = {4: "East,\n", 9: f"Total,{sum(180 + row for row in range(10))}\n"}.get(number, "")
        return saved(f"sales/{number:02}.csv", "".join(["region,units\n", *rows, extra]))

    return [month(number) for number in range(1, 13)]


def test_a_series_is_described_once_with_what_holds_across_it(months):
    selection = select("", months, 10_000, never)
    assert selection.text.count("<file ") == 1
    assert len(selection.shown) == 12
    assert "2 to 13 rows a file, 91 in all" in selection.text
    assert "'units': 20 to 252; 1 null in 1 file" in selection.text
    assert "the values are 'East', 'West'" in selection.text
    assert "under 'sales/': 01.csv (2), 02.csv (3)," in selection.text


def test_an_oddity_is_told_with_the_member_that_has_it(months):
    lines = select("", months, 10_000, never).text.splitlines()
    assert [line.rpartition("[")[2] for line in lines if "total rows" in line] == ["under 'sales/': 09.csv]"]


def test_a_column_of_another_type_in_one_member_is_told(months, saved):
    text = select(
        "", [*months, saved("sales/13.csv", "region,units\nEast,few\nEast,many\n")], 9000, never
    ).text
    assert "int in 12 files [all but under 'sales/': 13.csv]; 20 to 252" in text
    assert "text in 1 file [under 'sales/': 13.csv]" in text


def test_members_are_listed_under_their_own_titles():
    sources = [described(f"{n}.csv", "count", title="Births" if n < 3 else "Deaths") for n in range(6)]
    text = select("", sources, 10_000, never).text
    assert "titled 'Births': 0.csv (90), 1.csv (90), 2.csv (90)\n" in text
    assert "titled 'Deaths': 3.csv (90), 4.csv (90), 5.csv (90)\n" in text


def test_a_few_small_files_of_one_shape_are_shown_each(months):
    assert select("", months[:3], 10_000, never).text.count("<file ") == 3


def test_a_large_series_is_led_by_its_best_member_and_leaves_room_for_other_files():
    series = [described(f"shops/shop_{n}.csv", "takings") for n in range(1000)]
    selection = select(
        "Takings of shop 777, less rent", [*series, *pile(30), described("rent.csv", "rent")], 3000, None
    )
    assert set(selection.shown[:2]) == {"shops/shop_777.csv", "rent.csv"}
    assert "All 1000 files together" in selection.text
    assert "more, under 'shops/'" in selection.text


@pytest.mark.parametrize(("titles", "blocks"), [(["Births", "Births"], 1), (["Births", "Deaths"], 2)])
def test_a_few_large_files_are_grouped_unless_their_titles_differ(titles, blocks):
    headers = [f"district {number}" for number in range(90)]
    sources = [described(f"{number}.csv", *headers, title=title) for number, title in enumerate(titles)]
    assert select("", sources, 50_000, never).text.count("<file ") == blocks
