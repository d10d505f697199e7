"""Research through the whole service."""

import base64
import re
import threading

import lxml.html
import pytest

from datamill import ApiError
from datamill.models.runs import Budget
from tests.agents.research.scripted import asks, report
from tests.agents.research.test_export import assert_only_our_markup, viewed
from tests.kit.analyst import LOAD, SALES, TOTAL, Analyst, code, final, role_of
from tests.kit.model_server import Delay, Fail
from tests.kit.stack import command
from tests.kit.waiting import until
from tests.workers.test_analysis import CHART

PICTURE = "sub-question-1/sales.png"
DRAFT = f"Sales total 300 [1], of which North has 219.75 [2].\n\n![Each sale]({PICTURE})"


def summing(region, answer, explanation="It adds the region's rows."):
    script = f"{LOAD}result = sales[sales.region == '{region}'].amount.sum()\n"
    return Analyst(coder=code(script), finalizer=final(answer, explanation))


class Team:
    """The generator and the writer, and an analyst for each sub-question."""

    def __init__(self, generator, *drafts, **analysts):
        self.lead = Analyst(generator=generator, writer=list(map(report, drafts)))
        self.analysts = {
            "Total": Analyst(coder=code(TOTAL)),
            "Chart": Analyst(coder=code(CHART)),
            "North": summing("North", "219.75"),
            "South": summing("South", "80.25"),
            **analysts,
        }

    def __call__(self, call):
        if role_of(call.body_text) in ("generator", "writer"):
            return self.lead(call)
        return self.analysts[re.search(r"<question>\n(\w+)", call.body_text)[1]](call)


def exported(user, run, format):
    return user.http.get(f"/api/runs/{run.id}/export", params={"format": format})


def test_a_question_gets_a_refined_report_with_charts_that_exports_and_replays(user, model, sales):
    revised = f"{DRAFT}\n\nSouth has 80.25 [3]."
    model.respond = Team([asks("Chart?", "North?"), asks("South?")], DRAFT, revised)
    run = user.finish(user.research("How are sales?"))

    assert (run.status, run.stop_reason, run.result["gaps"]) == ("succeeded", "completed", [])
    assert run.result["report"] == (
        "# How are sales?\n\nSales total 300 [1], of which North has 219.75 [2].\n\n"
        f"![Chart]({PICTURE})\n\nEach sale [1]\n\nSouth has 80.25 [3].\n"
    )
    children = {str(each.id): each for each in user.children(run.id)}
    cited = [children[each["run_id"]] for each in run.result["sub_questions"]]
    assert [(each.kind, each.title) for each in cited] == [
        ("analysis", f"{q}?") for q in ("Chart", "North", "South")
    ]
    assert run.usage.output_tokens == sum(call.usage["output_tokens"] for call in model.calls)

    picture = user.http.get(f"/api/runs/{run.id}/artifacts/{PICTURE}").content
    assert picture.startswith(b"\x89PNG")
    html, markdown = exported(user, run, "html"), exported(user, run, "md")
    assert html.headers["Content-Type"] == "text/html; charset=utf-8"
    assert html.headers["Content-Disposition"].startswith("attachment")
    for page in (lxml.html.fromstring(html.text), viewed(markdown.text)):
        assert page.xpath(".//@src") == [f"data:image/png;base64,{base64.b64encode(picture).decode()}"]
        assert page.xpath(".//@href") == [f"#sub-question-{number}" for number in (1, 2, 1, 3)]
        assert [each.text_content() for each in page.iter("pre")][:2] == [CHART, "rows 3 total 300.0\n"]
    assert exported(user, run, "csv").status_code == 422

    model.calls.clear()
    assert user.finish(user.replay(run.id)).result["identical"]
    assert model.calls == []


def test_the_answers_so_far_can_be_read_and_exported_before_the_report_is_written(user, model, sales):
    team = Team(asks("Chart?", "North?"), DRAFT)
    model.respond = lambda call: Delay(120) if role_of(call.body_text) == "writer" else team(call)
    run = user.research("How are sales?", refinements=0)
    until(lambda: user.run(run.id).phase == "write")
    assert "**Chart?** [1]\n\n300" in user.run(run.id).result["report"]
    assert "300" in exported(user, run, "md").text
    assert user.http.get(f"/api/runs/{run.id}/artifacts/{PICTURE}").content.startswith(b"\x89PNG")


def test_eight_sub_questions_are_under_way_together(user, model, sales):
    together = threading.Barrier(8, timeout=60)
    team = Team(asks(*(f"Total {letter}?" for letter in "ABCDEFGH")), "Sales total 300 [1, 8].")

    def respond(call):
        if role_of(call.body_text) == "planner":
            together.wait()
        return team(call)

    model.respond = respond
    run = user.finish(user.research("How are sales?", refinements=0))
    assert [each["status"] for each in run.result["sub_questions"]] == ["verified"] * 8
    assert [each["data"] for each in user.events(run.id) if each["type"] == "run.spawned"] == [
        {"children": 8}
    ]


def test_gaps_are_named_and_never_filled_in_until_a_retry_answers_them(user, model, sales):
    filled_in = "Sales total 300 [1].\n\nNorth has 219.75 [2].\n\nSouth has 80.25 [3]."
    invented = f"{filled_in}\n\nSouth has 80.25 [1].\n\nEast is growing [7]."
    broken = {"North": lambda call: Fail(400), "South": summing("South", "80.25", "It is 4242 too few.")}
    model.respond = team = Team([asks("Total?", "North?", "South?"), asks()], invented, **broken)
    run = user.finish(user.research("How are sales?"))

    assert (run.status, run.stop_reason) == ("succeeded", "some_failed")
    assert [each["status"] for each in run.result["sub_questions"]] == ["verified", "failed", "unverified"]
    assert (run.result["gaps"], run.result["withheld"]) == ([2, 3], 4)
    assert "Sales total 300 [1].\n\n## Gaps\n\n- North? [2] **Its analysis failed." in run.result["report"]
    assert "- South? [3] **Its answer did not pass the checks.**" in run.result["report"]
    for text in (run.result["report"], team.lead.prompts("writer")[0], exported(user, run, "md").text):
        assert not re.search(r"219\.75|80\.25|4242 too|East", text)

    model.respond = team = Team([], filled_in)
    run = user.finish(user.retry(run.id))
    assert (run.stop_reason, run.result["report"]) == ("completed", f"# How are sales?\n\n{filled_in}\n")
    assert team.analysts["Total"].asked == []
    assert user.finish(user.replay(run.id)).result["identical"]


def test_a_failed_writer_leaves_the_answers_and_is_retried_alone(user, model, sales):
    model.respond = team = Team(asks("Total?", "North?"))
    team.lead.replies["writer"] = [Fail(400), report("Sales total 300 [1], and North 219.75 [2].")]
    run = user.finish(user.research("How are sales?", refinements=0))
    assert (run.status, run.phase) == ("failed", "write")
    assert "**North?** [2]\n\n219.75" in run.result["report"]

    run = user.finish(user.retry(run.id))
    assert (run.status, len(list(user.children(run.id)))) == ("succeeded", 2)
    assert "and North 219.75 [2]." in run.result["report"]


def test_money_that_runs_out_among_the_sub_questions_asks_a_person_and_makes_no_gap(user, model, sales):
    model.respond = Team(asks("Total?", "North?"), "Sales total 300 [1].")
    run = user.finish(user.research("How are sales?", refinements=0, budget=Budget(max_cost_usd=0)))
    generator_call = float(re.search(r"could cost \$([0-9.]+[0-9])", run.pending.message)[1])

    run = user.finish(user.decide(run.id, True, budget=Budget(max_cost_usd=1.1 * generator_call)))
    assert (run.status, run.stop_reason, run.phase) == ("needs_human", "max_cost_usd", "gather")
    run = user.finish(user.decide(run.id, True, budget=Budget(max_cost_usd=5)))
    assert (run.stop_reason, run.result["gaps"]) == ("completed", [])


def test_a_fork_at_the_writer_keeps_the_answers_and_their_charts(user, model, sales, tmp_path):
    model.respond = team = Team(asks("Chart?", "North?"), DRAFT)
    run = user.finish(user.research("How are sales?", refinements=0))
    writing = next(each.number for each in user.steps(run.id) if each.phase == "write")
    fork = user.finish(user.fork(run.id, writing, "Be brief."))
    user.delete_run(run.id)

    assert "Be brief." in team.lead.prompts("writer")[1]
    assert list(user.children(fork.id)) == []
    assert user.http.get(f"/api/runs/{fork.id}/artifacts/{PICTURE}").content.startswith(b"\x89PNG")
    assert user.download(fork, tmp_path)[0].read_bytes().startswith(b"\x89PNG")
    assert "data:image/png" in exported(user, fork, "html").text


def test_a_sub_question_that_is_cancelled_becomes_a_gap(user, model, sales):
    model.respond = Team(asks("Total?", "Slow?"), "Sales total 300 [1].", Slow=lambda call: Delay(120))
    run = user.research("How are sales?", refinements=0)
    user.cancel(until(lambda: [each.id for each in user.children(run.id) if each.title == "Slow?"])[0])
    assert "- Slow? [2] **Its analysis failed. Cause: `cancelled`.**" in user.finish(run).result["report"]


def test_cancel_stops_the_sub_questions(user, model, sales):
    model.respond = Team(asks("Slow A?", "Slow B?"), Slow=lambda call: Delay(120))
    run = user.research("How are sales?")
    until(lambda: len(model.calls) == 3)
    user.cancel(run.id)

    assert user.finish(run).status == "cancelled"
    until(lambda: [each.status for each in user.children(run.id)] == ["cancelled"] * 2)
    until(lambda: all(call.hung_up for call in model.calls[1:]))
    assert "This report is unfinished" in exported(user, run, "html").text


def test_markup_from_a_file_or_a_model_is_exported_as_text(user, model):
    tag, image = "<script>go()</script>", "![a](https://example.com/a.png)"
    user.put("sales.csv", f"region,amount\n{tag},1\n{image},2\n")
    lister = Analyst(coder=code(f"{LOAD}result = sales\nprint(sales)\n"), finalizer=final("{result}", image))
    model.respond = Team(asks(f"List {tag}?", f"List {image}?"), f"{tag} leads [1]. {image}", List=lister)
    run = user.finish(user.research(f"Who is {tag}?", refinements=0))

    assert run.result["gaps"] == []
    html, markdown = exported(user, run, "html").text, exported(user, run, "md").text
    for page in (lxml.html.fromstring(html).find(".//main"), viewed(markdown), viewed(run.result["report"])):
        assert_only_our_markup(page, charts=set())
        assert [cell.text_content() for cell in page.iter("td")][:4] == [tag, "1", image, "2"]


@pytest.mark.parametrize("given", [{"breadth": 9}, {"refinements": -1}, {"question": " "}, {"depth": 1}])
def test_a_bad_request_is_refused_with_its_field_named(user, sales, given):
    answer = user.http.post("/api/runs", json={"kind": "research", "question": "Why?", **given})
    assert answer.status_code == 422
    assert next(iter(given)) in answer.json()["detail"]


def test_research_needs_files(user):
    with pytest.raises(ApiError, match="file"):
        user.research("How are sales?")


def test_the_command_prints_the_report_and_saves_it_with_its_charts(user, model, tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    model.respond = Team(asks("Chart?", "North?", "Broken?"), DRAFT, Broken=lambda call: Fail(400))
    arguments = "research", "How are sales?", "sales.csv", "--refinements", 0, "--out", "kept"
    ran = command(*arguments, cwd=tmp_path, DATAMILL_URL=user.service.url, DATAMILL_TOKEN=user.key)

    assert ran.returncode == 0, ran.stderr
    assert "Sales total 300 [1]" in ran.stdout
    assert "[3] Broken? (failed, run " in ran.stdout
    assert "2 verified, 1 failed" in ran.stderr
    assert "datamill retry" in ran.stderr
    saved = sorted(str(path.relative_to(tmp_path / "kept")) for path in tmp_path.glob("kept/**/*.*"))
    assert saved == ["report.html", "report.md", PICTURE]
