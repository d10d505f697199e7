from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from store.errors import Invalid
from store.names import clean_name


@pytest.mark.parametrize(
    ("given_", "name"),
    [("./a//b.csv", "a/b.csv"), ("a\\b.csv", "a/b.csv"), ("cafe\u0301.csv", "café.csv"), ("a..b", "a..b")],
)
def test_names_are_made_plain(given_, name):
    assert clean_name(given_) == name


@pytest.mark.parametrize(
    "name",
    ["", ".", "/a", "\\\\host\\a", "C:\\a", "a/../b", "a\\..\\b", "a\0", "a\nb", "é" * 128, ".readings/a"],
)
def test_unsafe_names_are_refused(name):
    with pytest.raises(Invalid):
        clean_name(name)


@given(st.text(st.sampled_from("./\\aC: \0é"), max_size=12))
def test_an_accepted_name_stays_inside_its_folder(text):
    try:
        name = clean_name(text)
    except Invalid:
        return
    assert Path("/nowhere") in Path("/nowhere", name).resolve().parents
    assert clean_name(name) == name
