import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory, as a script has."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
