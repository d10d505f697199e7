"""The client commands, against a running server."""

import json
import re
import signal
import subprocess
import sys

import pytest

from cli.environment import given_home
from config.settings import Settings
from tests.kit.analyst import LOAD, SALES, TOTAL, Analyst, code, final, verdict
from tests.kit.model_server import Delay
from tests.kit.stack import COMMAND, clean_environment, command
from tests.kit.waiting import until
from tests.workers.test_analysis import CHART


@pytest.fixture
def variables(user, tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    return {"DATAMILL_URL": user.service.url, "DATAMILL_TOKEN": user.key}


@pytest.fixture
def datamill(variables, tmp_path):
    return lambda *arguments, **options: command(*arguments, cwd=tmp_path, **variables | options)


def test_ask_shows_progress_then_the_answer_and_where_things_were_saved(datamill, model, tmp_path):
    model.respond = Analyst(coder=code(CHART), verifier=verdict(reason="Right.\x1b[2J"))
    asked = datamill("ask", "What is the total amount?", "sales.csv", "--out", "kept")

    assert asked.returncode == 0
    assert re.search(r"round 1 +verify +\$0\.\d{4} +sufficient: Right\.", asked.stderr)
    assert "\x1b" not in asked.stderr
    assert "Answer: 300\n" in asked.stdout
    assert "\nVerified" in asked.stdout
    assert "kept/analysis.py\n  kept/sales.png" in asked.stderr
    again = subprocess.run([sys.executable, "kept/analysis.py"], cwd=tmp_path, capture_output=True, text=True)
    assert again.stdout == "rows 3 total 300.0\n"


def test_a_run_that_needs_a_person_says_how_to_go_on_and_that_works(datamill, model):
    model.respond = Analyst(coder=[code(LOAD), code(TOTAL)], finalizer=final())
    asked = datamill("ask", "What is the total amount?", "sales.csv", "--max-rounds", 1)
    assert asked.returncode == 3
    advice = re.search(r"datamill (decide \S+ --approve --max-rounds) N", asked.stderr)[1].split()

    run = json.loads(datamill(*advice, 2, "--json").stdout)
    assert run["result"]["answer"] == "300"
    assert datamill("replay", run["id"], "--execute").stdout.startswith("Identical: all 11 step(s)")
    assert "Answer: 300" in datamill("fork", run["id"], "--step", 11).stdout
    assert f"{run['id']}  " in datamill("runs", "--kind", "analysis", "--search", "total").stdout
    assert datamill("runs", "--search", "margin").stderr == "There are no such runs.\n"


def test_script_prints_what_the_script_did_and_fails_when_it_does(datamill):
    ran = datamill("script", "-", "sales.csv", input=TOTAL + "1 / 0")
    assert (ran.returncode, ran.stdout) == (1, "rows 3 total 300.0\n")
    assert "ZeroDivisionError" in ran.stderr


def test_pause_resume_cancel_and_watch(datamill, user, model):
    model.respond = lambda call: Delay(0.2)
    run_id = user.start("chat", name="a", turns=150)
    assert datamill("pause", run_id).stdout == "paused\n"
    assert datamill("resume", run_id, "--detach").stdout == f"{run_id}\n"
    assert datamill("cancel", run_id).stdout == "cancelled\n"
    assert json.loads(datamill("watch", run_id, "--json").stdout)["status"] == "cancelled"


def test_ctrl_c_cancels_the_question(variables, user, model, tmp_path):
    model.respond = lambda call: Delay(60)
    asking = subprocess.Popen(
        [COMMAND, "ask", "Why?", "sales.csv"], cwd=tmp_path, env=clean_environment(**variables)
    )
    until(lambda: model.calls)
    asking.send_signal(signal.SIGINT)
    assert asking.wait() == 130
    assert user.finish(next(user.runs())).status == "cancelled"


def test_describe_prints_a_description_or_a_table_that_a_spreadsheet_would_not_run(datamill, tmp_path):
    (tmp_path / "odd.csv").write_text("name,change\n=1+1,-5\nplain,7\n")
    assert "has no text" in datamill("describe", "odd.csv", "--text").stderr
    assert "load_table" in datamill("describe", "odd.csv").stdout
    assert datamill("describe", "odd.csv", "--table", 1).stdout == "name,change\n'=1+1,-5\nplain,7\n"


@pytest.mark.parametrize(
    ("arguments", "options", "said"),
    [
        (["runs"], {"DATAMILL_TOKEN": "dmk_wrong"}, "not valid"),
        (["token"], {"DATAMILL_MAX_ROUNDS": "many"}, "DATAMILL_MAX_ROUNDS"),
        (["ask", "Why?", "--max-rounds", "0"], {}, "max_rounds"),
        (["ask", "Why?", "missing.csv"], {}, "missing.csv"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(datamill, arguments, options, said):
    ended = datamill(*arguments, **options)
    assert (ended.returncode > 0, said in ended.stderr, "Traceback" in ended.stderr) == (True, True, False)


def test_the_operator_adds_keys_and_disables_an_account(service, user, datamill):
    database = {"DATABASE_URL": service.stack.environment["DATABASE_URL"]}
    login = {"email": f"new-{user.email}", "password": "long enough"}
    assert datamill("users", "add", login["email"], input="long enough\n", **database).returncode == 0
    key = {"Authorization": f"Bearer {datamill('users', 'key', login['email'], **database).stdout.strip()}"}

    def statuses():
        answers = [user.http.post("/api/auth/login", json=login), user.http.get("/api/runs", headers=key)]
        return [answer.status_code for answer in answers]

    assert statuses() == [200, 200]
    datamill("users", "disable", login["email"], **database)
    assert statuses() == [401, 401]


def test_neither_the_web_process_nor_a_client_command_imports_pandas():
    check = "import sys, app.server, cli.main, cli.demo.showing; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"


@pytest.mark.parametrize(
    ("variables", "written"),
    [
        ({}, ""),
        ({"XDG_DATA_HOME": "/data"}, ""),
        ({"DATAMILL_HOME": ""}, "datamill_home=~/mill"),
        ({"DATAMILL_HOME": "near"}, "DATAMILL_HOME=/far"),
    ],
)
def test_a_client_command_looks_in_the_home_that_the_server_uses(monkeypatch, tmp_path, variables, written):
    (tmp_path / ".env").write_text(written)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DATAMILL_HOME", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert given_home() == Settings().home
