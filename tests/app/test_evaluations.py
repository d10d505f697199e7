"""Evaluation, and the figures about a user's runs."""

import json
import shutil

import pytest

from bench.invoices import reply_for, write_invoices
from tests.kit.analyst import SALES, Analyst, code
from tests.kit.stack import command
from tests.workers.test_batches import SCHEMA_FILE


def saved_evaluation(user, name, correct):
    score = {"id": "a", "run_id": None, "status": "succeeded", "expected": 1, "answer": 1, "correct": correct}
    body = {"name": name, "suite": "s", "scores": [score | {"verified": True, "cost_usd": 0, "seconds": 1}]}
    return user.http.post("/api/eval/evaluations", json=body).raise_for_status().json()


def test_a_suite_is_scored_with_verified_and_correct_apart_and_two_are_compared(user, model, tmp_path):
    def datamill(*arguments):
        return command(*arguments, cwd=tmp_path, DATAMILL_URL=user.service.url, DATAMILL_TOKEN=user.key)

    def evaluate(name, second_answer):
        asking = {"folder": "data", "question": "What is the total?"}
        reading = {"files": [f"pdf/{invoice}"], "schema": "invoice.json", "fields": {"total": right["total"]}}
        cases = [asking | {"answer": 300}, asking | {"answer": second_answer}, reading]
        lines = (json.dumps({"id": f"case{number}"} | case) + "\n" for number, case in enumerate(cases))
        (tmp_path / "suite.jsonl").write_text("".join(lines))
        return datamill("eval", "suite.jsonl", "--name", name)

    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "sales.csv").write_text(SALES)
    shutil.copy(SCHEMA_FILE, tmp_path)
    ((invoice, right),) = write_invoices(tmp_path / "pdf", 1, seed=2).items()
    analyst = Analyst()
    model.respond = lambda call: reply_for(call.text) if "<document>" in call.body_text else analyst(call)

    first = evaluate("before", 301)
    assert "2 of 3 correct (67%), 3 verified, 1 wrong but verified" in first.stdout, first.stderr
    assert 'case1  "300", not 301' in first.stderr
    assert "3 of 3 correct" in evaluate("after", 300).stdout
    assert all(score.cost_usd > 0 for score in user.saved.evaluation("after").scores)
    assert list(user.memories()) == []
    assert "now right: case1\n  now wrong: none" in datamill("evals", "compare", "before", "after").stdout


def test_the_summary_and_the_trace_agree_with_the_run(user, model, sales):
    assert (user.summary().runs, user.summary().calls) == (0, [])
    model.respond = Analyst(coder=code("{}['amount']"))
    run = user.finish(user.batch({"type": "ask", "question": "What is the total?"}))
    asked = user.finish(user.ask("What is the total?", memory=False))
    summary = user.summary()

    assert {each.label for each in summary.outcomes} == {"succeeded/completed", "succeeded/verified"}
    assert [(each.label, each.count) for each in summary.rounds + summary.repairs] == [
        ("1", 1),
        ("KeyError", 2),
    ]
    assert sum(each.calls for each in summary.calls) == len(model.calls) == 10
    assert sum(each.cost_usd for each in summary.calls) == pytest.approx(summary.cost_usd)
    assert summary.cost_usd == pytest.approx(run.usage.cost_usd + asked.usage.cost_usd)

    spans = user.trace(run.id).spans
    assert [(each.depth, each.phase) for each in spans[:4]] == [
        (0, "enlist"),
        (0, "dispatch"),
        (1, "analyze"),
        (1, "plan"),
    ]
    assert (spans[3].calls[0].role, spans[3].cost_usd > 0) == ("planner", True)
