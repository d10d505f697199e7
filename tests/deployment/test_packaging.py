"""Installs outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.deployment.conftest import ROOT
from tests.kit.stack import clean_environment

pytestmark = [pytest.mark.deployment, pytest.mark.timeout(1200)]

PINNED = ["--quiet", "--constraint", ROOT / "constraints.txt"]


def run(*arguments, cwd=None, **variables):
    ran = subprocess.run(
        arguments, cwd=cwd, env=clean_environment(**variables), capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr[-3000:]
    return ran.stdout


@pytest.fixture
def programs(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    return tmp_path / "venv" / "bin"


def test_the_wheel_and_a_git_url_each_run_the_demo_among_a_users_own_modules(programs, tmp_path):
    (folder := tmp_path / "theirs").mkdir()
    for name in ("app.py", "config.py"):
        (folder / name).write_text("raise SystemExit('This is the user\\'s own module.')")
    repository = tmp_path / "repository"
    shutil.copytree(
        ROOT, repository, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__")
    )
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=Test", "-c", "user.email=", "commit", "-m", "All"],
    ):
        run("git", *step, cwd=repository)
    run(programs / "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT)

    for source in (*tmp_path.glob("datamill-*.whl"), f"git+{repository.as_uri()}"):
        run(programs / "pip", "install", *PINNED, source)
        assert "\nVerified" in run(
            programs / "datamill", "demo", cwd=folder, DATAMILL_HOME=str(tmp_path / "home")
        )
        run(programs / "pip", "uninstall", "--quiet", "--yes", "datamill")


def test_the_sdk_installs_alone_and_works(programs, user, tmp_path):
    run(programs / "pip", "install", *PINNED, ROOT / "client")
    installed = run(programs / "pip", "list").lower().split()
    assert not {"flask", "pandas", "pyyaml", "click"}.intersection(installed)
    script = "from datamill import Client; c = Client(); print(c.wait(c.script('result = 6 * 7').id).result)"
    server = {"DATAMILL_URL": user.service.url, "DATAMILL_TOKEN": user.key}
    assert "'value': 42" in run(programs / "python", "-c", script, cwd=tmp_path, **server)
