import re
import subprocess
import sys

import pytest
from pydantic import ValidationError

from config.models import ModelSettings
from tests.llm.conftest import HAIKU, LOCAL, OPUS, SONNET

OLLAMA = {"OPENAI_BASE_URL": "http://127.0.0.1:11434/v1", "DATAMILL_MODEL": LOCAL}


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return ModelSettings()

    return read


def test_a_key_is_all_that_claude_needs(read):
    settings = read(
        ANTHROPIC_API_KEY=" sk-secret\n", ANTHROPIC_BASE_URL="", DATAMILL_MODEL_TOKENS_PER_MINUTE=""
    )
    assert (settings.model_problem(), settings.allowed_models()) == (None, [HAIKU, SONNET, OPUS])
    assert settings.anthropic_api_key.get_secret_value() == "sk-secret"
    assert "sk-secret" not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({}, "Set ANTHROPIC_API_KEY"),
        ({"ANTHROPIC_API_KEY": " "}, "Set ANTHROPIC_API_KEY"),
        ({"OPENAI_API_KEY": "k"}, "set DATAMILL_MODEL"),
        ({"DATAMILL_MODEL": LOCAL}, "Set OPENAI_BASE_URL"),
        ({"DATAMILL_MODEL": OPUS, "OPENAI_API_KEY": "k"}, "Set ANTHROPIC_API_KEY"),
        ({"ANTHROPIC_API_KEY": "k", "DATAMILL_MODEL_FALLBACK": LOCAL}, "Set OPENAI_BASE_URL"),
    ],
)
def test_a_missing_setting_is_named(read, variables, advice):
    assert advice in read(**variables).model_problem()


def test_the_advice_on_prices_works_as_written_and_one_named_model_serves_all_tiers(read):
    examples = re.findall("'(.*?)'", read(**OLLAMA).model_problem())
    assert len(examples) == 2
    for example in examples:
        settings = read(DATAMILL_MODEL_PRICES=example, ANTHROPIC_API_KEY="k")
        assert (settings.model_problem(), settings.allowed_models()) == (None, [LOCAL])


def test_choices_are_a_plain_list(read):
    assert read(**OLLAMA, DATAMILL_MODEL_CHOICES=f"a/b, {LOCAL},c").allowed_models() == [LOCAL, "a/b", "c"]


@pytest.mark.parametrize(
    "variables",
    [
        {"ANTHROPIC_API_KEY": "sk-secret…"},
        {"OPENAI_BASE_URL": "localhost:11434"},
        {"DATAMILL_MODEL_PRICES": '{"a": {"input": -1, "output": 1}}'},
        {"DATAMILL_MODEL_PRICES": '{"a": {"input": 1}}'},
        {"DATAMILL_MODEL_REQUESTS_PER_MINUTE": "0"},
    ],
)
def test_a_bad_value_is_refused_without_being_shown(read, variables):
    with pytest.raises(ValidationError) as caught:
        read(**variables)
    assert "sk-secret" not in str(caught.value)


def test_the_web_process_can_import_the_types_without_the_sdks():
    code = "import sys, config.models, llm.errors, llm.messages; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "llm.errors" in loaded
    assert not {"anthropic", "openai", "genai_prices"} & set(loaded)
