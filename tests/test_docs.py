"""The manual against the product."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cli.main import datamill
from config.settings import Settings
from tests.kit.analyst import SALES, Analyst
from tests.kit.stack import clean_environment

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text()
    for path in [*ROOT.glob("*.md"), *ROOT.glob("examples/*/*.md"), *sorted((ROOT / "docs").glob("*.md"))]
}


def test_every_setting_and_command_is_documented():
    manual = "".join(PAGES.values())
    variables = [
        field.validation_alias or f"DATAMILL_{name.upper()}" for name, field in Settings.model_fields.items()
    ]
    assert [name for name in variables if name not in manual] == []
    assert [name for name in datamill.commands if f"`{name}" not in PAGES[ROOT / "docs" / "cli.md"]] == []


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", text):
            linked = (path.parent / target).resolve()
            assert linked.exists(), (path.name, target)
            assert not anchor or re.search(f"(?im)^#+ {anchor.replace('-', '.')}$", PAGES[linked]), (
                path.name,
                anchor,
            )


@pytest.mark.parametrize("program", ["bash", "python"])
def test_the_readmes_programs_run(user, model, tmp_path, program):
    if program == "bash" and not shutil.which("curl"):
        pytest.skip("curl is not installed")
    model.respond = Analyst()
    (tmp_path / "sales.csv").write_text(SALES)
    environment = clean_environment(
        DATAMILL_URL=user.service.url, DATAMILL_TOKEN=user.key, no_proxy="127.0.0.1"
    )
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    _, shell, python = re.findall(
        r"```\w+\n(.*?)```", PAGES[ROOT / "README.md"].partition("from a program")[2], re.DOTALL
    )
    command = ["bash", "-ec", shell] if program == "bash" else ["python", "-c", python]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert "run.finished" in printed
    assert printed.split()[-2:] == ["300", "True"]
