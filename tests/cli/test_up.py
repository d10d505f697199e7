"""The embedded stack, as a user starts and stops it."""

import signal
import subprocess

import httpx2
import psutil
import pytest

from datamill import ApiError, Client
from tests.kit.stack import COMMAND, clean_environment, command


@pytest.fixture
def folder(tmp_path):
    """A working directory whose modules have the same names as ours."""
    for name in ("app", "config", "cli"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported from the working directory')")
    return tmp_path


@pytest.fixture
def up(folder):
    started = []

    def up(home, *arguments):
        environment = clean_environment(DATAMILL_HOME=str(home))
        started.append(
            subprocess.Popen(
                [COMMAND, "up", *arguments], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
            )
        )
        return started[-1], started[-1].stdout.readline().split()[-1]

    yield up
    for process in started:
        process.kill()
        process.communicate()


def running(processes):
    return [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def test_up_survives_sigkill_restarts_what_dies_and_leaves_nothing_after_ctrl_c(up, folder, service):
    home = folder / "my home"
    first, url = up(home)
    assert url != service.url
    key = command("token", cwd=folder, DATAMILL_HOME=str(home)).stdout.strip()
    with Client(url, key) as client:
        with pytest.raises(ApiError, match="Set ANTHROPIC_API_KEY"):
            client.ask("Why?")
        signup = {"email": "a@example.com", "password": "long enough"}
        assert httpx2.post(f"{url}/api/auth/signup", json=signup, trust_env=False).status_code == 403
        assert "already running" in command("up", cwd=folder, DATAMILL_HOME=str(home)).stderr
        run = client.script("import time\ntime.sleep(1)\nprint('survived')")
        orphans = psutil.Process(first.pid).children(recursive=True)
        first.kill()

        second, _ = up(home, "--port", url.rpartition(":")[2])
        assert client.wait(run.id).result["stdout"] == "survived\n"
        assert running(orphans) == []
        next(
            each
            for each in psutil.Process(second.pid).children(recursive=True)
            if each.name() == "redis-server"
        ).kill()
        assert command("script", "-", input="print(7)", cwd=folder, DATAMILL_HOME=str(home)).stdout == "7\n"

    family = psutil.Process(second.pid).children(recursive=True)
    second.send_signal(signal.SIGINT)
    assert (second.wait(), running(family)) == (0, [])
    assert home.stat().st_mode & 0o077 == 0


def test_the_demo_answers_its_question_with_no_key_and_says_that_replies_are_played_back(folder):
    shown = command("demo", cwd=folder, DATAMILL_HOME=str(folder / "home"))
    assert shown.returncode == 0, shown.stderr
    assert "played back" in shown.stderr
    assert "Answer: Scales" in shown.stdout
    assert "\nVerified" in shown.stdout
    assert list((folder / "datamill-output" / "demo").glob("*.png"))
    assert list((folder / "home").iterdir()) == []


def test_a_question_with_no_model_is_refused_before_anything_starts(folder):
    refused = command("ask", "Why?", "app.py", cwd=folder, DATAMILL_HOME=str(folder / "home"))
    assert "Set ANTHROPIC_API_KEY" in refused.stderr
    assert not (folder / "home" / "postgres").exists()


def test_two_commands_at_once_share_the_stack_that_one_of_them_starts(folder):
    environment = clean_environment(DATAMILL_HOME=str(folder / "home"))
    for seconds in (0, 1):
        (folder / f"{seconds}.txt").write_text(f"import time\ntime.sleep({seconds})\nprint({seconds})")
    both = [
        subprocess.Popen(
            [COMMAND, "script", f"{seconds}.txt"], cwd=folder, env=environment, stdout=subprocess.PIPE
        )
        for seconds in (0, 1)
    ]
    assert [process.communicate()[0] for process in both] == [b"0\n", b"1\n"]
    assert not (folder / "home" / "server.json").exists()
