"""Memory and recipes, through the whole service."""

import json
import shutil
from pathlib import Path

import pytest

from datamill import ApiError, Client
from tests.kit.analyst import SALES, TOTAL, Analyst, code, final
from tests.kit.stack import command
from tests.workers.test_tasks import CRITERIA, Team, call, plan

QUESTION = "What is the total amount of sales?"
FISCAL = "The fiscal year starts in April."
NEXT_MONTH = "region,note,amount\nEast,new,5\nWest,,6\n"


@pytest.fixture
def first(user, model, sales):
    model.respond = Analyst()
    return user.finish(user.ask(QUESTION))


def shown(client, model, question, files=None, **options):
    model.respond = analyst = Analyst()
    run = client.wait(client.ask(question, files, **options).id)
    return [each["text"] for each in run.result["memories"]], analyst, run


def test_a_similar_question_is_shown_the_first_ones_script_and_still_runs_its_own(user, model, first):
    newer = user.put("sales.csv", SALES + "East,1\n")
    texts, analyst, run = shown(user, model, "Total sales amount, please.", [newer])
    assert (texts, run.result["declared"]["value"]) == ([QUESTION], 301)
    assert TOTAL in analyst.prompts("planner")[0]
    assert "<verified_script>" in analyst.prompts("coder")[0]
    assert "memory.recalled" in user.event_types(run.id)
    assert user.finish(user.replay(run.id)).result["identical"]


def test_a_script_is_not_shown_for_another_subject_shape_or_workspace(user, model, sales, first, tmp_path):
    assert shown(user, model, "Which region has the longest name?")[0] == []
    assert shown(user, model, QUESTION, memory=False)[0] == []
    assert shown(user, model, QUESTION, [user.put("sales.csv", "shop,amount\nA,300\n")])[0] == []

    user.remember("Sales exclude tax.")
    elsewhere = Client(user.service.url, user.key, user.create_workspace("Elsewhere").id)
    (tmp_path / "sales.csv").write_text(SALES)
    assert shown(elsewhere, model, QUESTION, elsewhere.upload(tmp_path / "sales.csv"))[0] == []


def test_an_unverified_script_is_not_remembered(user, model, sales):
    model.respond = Analyst(finalizer=final("310"))
    user.finish(user.ask(QUESTION))
    assert list(user.memories()) == []


def test_facts_that_bear_on_the_question_reach_the_roles_until_they_are_deleted(user, model, sales):
    fact = user.remember(FISCAL)
    assert user.remember(FISCAL.upper()).id == fact.id
    user.remember("Penguins cannot fly.")
    texts, analyst, run = shown(user, model, "What was sold in this fiscal year?")
    assert texts == [FISCAL]
    assert all(FISCAL in analyst.prompts(role)[0] for role in ("planner", "coder", "verifier"))

    user.forget(fact.id)
    user.delete_run(run.id)
    assert shown(user, model, "What was sold in this fiscal year?")[0] == []


def test_a_script_is_forgotten_with_its_file(user, sales, first):
    assert [(each.kind, each.code) for each in user.memories()] == [("script", TOTAL)]
    user.delete_file(sales)
    assert list(user.memories()) == []


def test_a_task_recalls_facts_and_past_runs(user, model, first):
    user.remember("Sales exclude tax.")
    user.remember("Region codes follow the old map.")
    model.respond = Team(plan(call("past", "recall", query="total sales amount")))
    run = user.finish(user.task("Look back.", CRITERIA, scopes=["memory:read"]))
    recalled = json.loads(run.result["actions"][0]["output"])
    assert {each["text"] for each in recalled["facts"]} == {
        "Sales exclude tax.",
        "Region codes follow the old map.",
    }
    assert [(each["run_id"], each["outcome"]) for each in recalled["episodes"]] == [(str(first.id), "300")]


@pytest.fixture
def recipe(user, model, first):
    saved = user.saved.save_recipe("total", first.id)
    model.calls.clear()
    return saved


def test_a_recipe_runs_on_next_months_file_with_no_model(user, model, recipe):
    assert recipe.inputs[0].tables[0].columns == {"amount": "float"}
    run = user.finish(user.recipe("total", [user.put("may.csv", NEXT_MONTH)]))
    assert (run.result["declared"]["value"], run.result["inputs"]) == (11, {"sales.csv": "may.csv"})
    assert (run.stop_reason, model.calls) == ("completed", [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("region,value\nEast,5\nWest,6\n", "may.csv lacks the column 'amount'"),
        ("region,amount\nEast,five\nWest,six\n", "has text in the column 'amount', which was float"),
    ],
)
def test_a_file_that_does_not_fit_gives_no_number(user, recipe, content, cause):
    run = user.finish(user.recipe("total", [user.put("may.csv", content)]))
    assert (run.error.code, run.result["declared"], run.result["stdout"]) == ("recipe_mismatch", None, "")
    assert cause in run.error.message


def test_last_months_file_does_not_win_by_its_name(user, recipe):
    user.put("may.csv", NEXT_MONTH)
    assert "sales.csv, may.csv" in user.finish(user.recipe("total")).error.message
    assert (
        user.finish(user.recipe("total", inputs={"sales.csv": "may.csv"})).result["declared"]["value"] == 11
    )


def test_a_recipe_runs_as_a_batch_and_doubtful_results_need_review(user, recipe):
    months = {"a.csv": NEXT_MONTH, "b.csv": "x,y\n1,2\n", "c.csv": "region,amount\nEast,5\nWest,\nNorth,2\n"}
    files = [user.put(name, content) for name, content in months.items()]
    run = user.finish(user.batch({"type": "script", "recipe": "total"}, files))
    assert [item.status for item in user.items(run.id)] == ["succeeded", "failed", "needs_review"]


def test_a_recipe_that_finds_its_own_files_checks_each_that_it_read(user, model, sales):
    script = "import glob\nfrom documents import load_table\n"
    script += "result = sum(load_table(name).get('amount', 0).sum() for name in glob.glob('*.csv'))\n"
    model.respond = Analyst(coder=code(script), finalizer=final(explanation="It is 300."))
    user.saved.save_recipe("all", user.finish(user.ask(QUESTION)).id)
    user.put("may.csv", NEXT_MONTH)
    assert user.finish(user.recipe("all")).result["declared"]["value"] == 311
    user.put("june.csv", "region,amount\nEast,five\nWest,six\n")
    assert "june.csv has text" in user.finish(user.recipe("all")).error.message


def test_only_a_verified_analysis_is_saved(user):
    with pytest.raises(ApiError, match="Only a verified analysis"):
        user.saved.save_recipe("mine", user.finish(user.script("result = 1")).id)


def test_the_example(user, model, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "recipes", tmp_path, dirs_exist_ok=True)

    def datamill(*arguments):
        return command(*arguments, cwd=tmp_path, DATAMILL_URL=user.service.url, DATAMILL_TOKEN=user.key)

    def analyst(month, column, answer):
        script = f"from documents import load_table\nrows = load_table('{month}.csv')\n"
        script += f"result = rows[~rows.returned.isin(['yes', True])]['{column}'].sum()\n"
        return Analyst(coder=code(script), finalizer=final(answer, "Returns are left out."))

    datamill("memory", "add", "Net sales leave out returned orders.")
    model.respond = analyst("january", "amount", "2430.75")
    asked = json.loads(datamill("ask", "What are the net sales?", "january.csv", "--json").stdout)
    assert "amount (float)" in datamill("recipes", "save", "net-sales", asked["id"]).stdout
    assert datamill("recipes", "run", "net-sales", "february.csv").stdout == "result = 2756.0\n"
    unfit = datamill("recipes", "run", "net-sales", "march.csv")
    assert (unfit.returncode, unfit.stdout) == (1, "")

    model.respond = mender = analyst("march", "value", "1730")
    assert "Answer: 1730" in datamill("repair", unfit.stderr.partition("datamill repair ")[2][:36]).stdout
    assert "march.csv lacks the column 'amount'" in mender.prompts("planner")[0]
