import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.retrieval import files, ranking
from agents.retrieval.blocks import cost
from agents.retrieval.passages import CHARACTERS, cut
from agents.retrieval.selection import select
from documents.models import Page
from tests.agents.retrieval.piles import described, never, pile

RULES = "".join(f"Clause {n}: a blank applies to every value.\n" for n in range(100))
FILLER = "The committee met and reviewed the schedule for the coming quarter. "


@pytest.mark.parametrize(
    ("name", "text"),
    [("manual.md", RULES), ("x.txt", f"# User guide\n{RULES}"), ("x.txt", f"{RULES}See export_3.csv.")],
)
def test_a_manual_is_whole_though_it_shares_no_word_and_other_files_give_way(saved, printed, name, text):
    letters = [printed(f"letter{n}.pdf", ["The gauge at the site is fine."]) for n in range(8)]
    selection = select("Highest gauge?", [*pile(100), *letters, saved(name, text)], cost(text) + 400, None)
    assert text in selection.text
    assert 1 < len(selection.shown) < 10


def test_the_only_document_among_tables_is_whole_whatever_it_is_called(saved):
    assert (
        RULES in select("Highest gauge?", [*pile(100), saved("x.txt", RULES)], cost(RULES) + 600, None).text
    )


@pytest.mark.parametrize("tokens", [4000, 100_000])
@pytest.mark.parametrize(
    ("name", "header"), [("codebook.csv", "a,b"), ("x.csv", "Variable,Meaning"), ("x.csv", "Feld,Inhalt")]
)
def test_a_data_dictionary_saved_as_a_table_is_whole(saved, name, header, tokens):
    rows = "".join(f"gauge{n},Level at weir {n} {'as measured by hand ' * 4}in feet\n" for n in range(50))
    text = select("Which site?", [*pile(100), saved(name, f"{header}\n{rows}")], tokens, None).text
    assert all(row.partition(",")[2] in text for row in rows.splitlines())


def test_a_lookup_table_is_not_taken_for_a_dictionary(saved):
    rows = "".join(f"C{n},Trade number {n}\n" for n in range(500))
    assert (
        "number 333" not in select("", [saved("codes.csv", f"code,description\n{rows}")], 50_000, never).text
    )


def test_many_manuals_leave_room_for_the_table_that_is_asked_about(saved):
    manuals = [saved(f"{n}/readme.md", RULES) for n in range(8)]
    selection = select(
        "What is the rent?", [*manuals, described("rent.csv", "rent")], 3 * cost(RULES) + 250, None
    )
    assert "rent.csv" in selection.shown


def test_a_document_that_fits_is_whole_with_its_pages_marked(printed):
    text = select("", [printed("a.pdf", ["One.", "Two.", ""])], 1000, never).text
    assert "[page 1]\nOne.\n[page 2]\nTwo.\n[page 3]\n" in text


def book(printed, pages, needle):
    texts = [f"Minute {n}. {FILLER * 12}" for n in range(pages)]
    texts[-20] = f"{FILLER * 2}{needle} {FILLER * 2}"
    return printed("minutes.pdf", texts)


def test_a_long_document_gives_its_best_passages_with_their_pages(printed):
    sources = [book(printed, 200, "The ferry costs 17 crowns."), *pile(100)]
    text = select("What does the ferry cost?", sources, 2000, None).text
    assert f"[page 181]\n{FILLER * 2}The ferry costs 17 crowns." in text
    assert "load_text('minutes.pdf', page=" in text
    assert "export_0.csv" in text


def test_meaning_reaches_the_end_of_a_long_document_though_little_is_embedded(printed, embed, monkeypatch):
    monkeypatch.setattr(ranking, "POOL_CHARACTERS", 5000)
    sources, embedded = [book(printed, 300, "Our physician treated eleven sick sailors.")], []

    def counting(texts):
        embedded.extend(texts)
        return embed(texts)

    question = "How many patients did a doctor see?"
    assert "physician" not in select(question, sources, 1200, None).text
    assert "physician" in select(question, sources, 1200, counting).text
    assert sum(map(len, embedded)) < 8000


def test_a_search_that_stops_early_says_where(printed, monkeypatch):
    monkeypatch.setattr(files, "TEXT_CHARACTERS", 2500)
    text = select("word", [printed("a.pdf", ["word " * 200] * 20)], 1500, None).text
    assert "The search stopped in page 3." in text


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word ", "end. ", "\n", "\n\n", "x" * 700, "a b " * 90]), max_size=60))
def test_passages_are_short_and_leave_no_text_out(parts):
    text, reached = "".join(parts), 0
    for passage in cut("a", Page(number=1, text=text)):
        assert passage.start <= reached < passage.end <= passage.start + CHARACTERS
        reached = passage.end
    assert not text[reached:].strip()
