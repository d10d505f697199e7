from pathlib import Path

import pytest

from datamill import DatamillError
from datamill.paths import named_files


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in ["in/q1/report.csv", "in/q2/report.csv", "in/.env", "in/.git/config", "here/a.csv"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "in/q1/loop").symlink_to(tmp_path / "in")
    monkeypatch.chdir(tmp_path)


def test_a_folder_gives_its_files_but_not_the_hidden_ones():
    assert list(named_files(["in"])) == ["in/q1/report.csv", "in/q2/report.csv"]
    assert list(named_files(["./in/.env"])) == ["in/.env"]


def test_paths_from_elsewhere_are_named_from_the_folder_that_they_share(tmp_path, monkeypatch):
    assert list(named_files([tmp_path / "here/a.csv"])) == ["a.csv"]
    monkeypatch.chdir("here")
    found = named_files(["../in/q1/report.csv", tmp_path / "in/q2/report.csv"])
    assert {name: path.read_text() for name, path in found.items()} == {
        "q1/report.csv": "in/q1/report.csv",
        "q2/report.csv": "in/q2/report.csv",
    }


def test_a_missing_path_is_named():
    with pytest.raises(DatamillError, match=r"nothing\.csv"):
        named_files([Path("nothing.csv")])
