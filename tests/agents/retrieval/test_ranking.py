import pytest

from agents.retrieval.ranking import Document, rank
from agents.retrieval.words import split


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("NetSales_2024.csv", "Net Sales 2024 csv"),
        ("HTTPStatus per100K", "HTTP Status per 100 K"),
        ("Décembre ÉTÉ", "Decembre ETE"),
        ("Выручка за год", "Выручка за год"),
        ("年間売上", "年 間 売 上"),
    ],
)
def test_names_are_split_into_words(text, words):
    assert split(text) == words.split()


@pytest.mark.parametrize(
    ("query", "order"),
    [("shipped", [1, 2, 0]), ("what is it", [0, 1, 2]), ("what is IT", [2, 0, 1]), ("", [0, 1, 2])],
)
def test_a_heading_outweighs_a_body_and_ties_keep_their_order(query, order):
    documents = [Document("tax", "what it is not"), Document("shipping", "ports"), Document("it", "ships")]
    assert rank(query, documents, None).order == order


def test_a_label_that_the_query_spells_out_counts_again():
    documents = [Document("net tax, gross pay", labels=["net tax", "gross pay"])]
    documents += [Document("net pay, gross tax", labels=["net pay", "gross tax"])]
    assert rank("the net pay", documents, None).order == [1, 0]


def test_documents_without_words_are_still_ordered(embed):
    assert rank("why", [], embed).order == []
    assert rank("why", [Document(""), Document("?!")], None).order == [0, 1]
    assert sorted(rank("", [Document(""), Document("?!")], embed).order) == [0, 1]


def test_an_exact_code_stays_ahead_of_likeness(embed):
    documents = [Document("", f"Invoice {number} is overdue.") for number in range(48_200, 48_230)]
    assert rank("Is invoice 48217 overdue?", documents, embed).order[0] == 17
