"""A setting that would fail every run is refused at the start."""

import pytest

from agents.kinds import KINDS
from agents.machine import Limits
from config.errors import SetupError
from config.settings import Settings, load_settings
from datamill.models.runs import MAX_RUN_FILES, Budget
from workers.changes import new_run


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATAMILL_MAX_ROUNDS", "20000"),
        ("DATAMILL_MAX_COST_USD", "inf"),
        ("DATAMILL_MAX_QUEUED_RUNS", "9999999999"),
        ("DATAMILL_SCRIPT_SECONDS", "inf"),
        ("DATAMILL_MODEL_TIMEOUT_SECONDS", "inf"),
    ],
)
def test_a_limit_too_large_to_keep_is_refused_by_name(monkeypatch, tmp_path, name, value):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=name):
        load_settings()


def test_the_largest_defaults_give_the_largest_batch_a_valid_budget():
    bounds = Settings.model_json_schema()["properties"]
    largest = Limits(**{name: bounds[name]["maximum"] for name in Budget.model_fields})
    given = {"operation": {"type": "ask", "question": "Why?"}}
    run = new_run(KINDS["batch"], given, largest, Budget(), None, MAX_RUN_FILES)
    assert Budget(**Limits.of(run)._asdict()).max_steps > largest.max_steps
