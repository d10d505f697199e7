"""The state machine, with plain fakes for the model and the children."""

from uuid import UUID

import pytest

from agents.effects import AskModel, Children, DescribeFiles, StepFailed, Survey
from agents.machine import Finish, Go, Limits, Ports, Spawn
from agents.research.loop import RESEARCH
from datamill.models.results import AnalysisResult
from datamill.models.runs import Run, RunError
from llm.messages import Reply, Usage
from tests.agents.research.scripted import asks, report
from tests.kit.analyst import Analyst

CHILD_ID = UUID(int=1)  # A random one may hold the digits of a figure that must not appear.


def child(status="succeeded", error=None, **result):
    return Run.model_construct(
        id=CHILD_ID, status=status, error=error, result=AnalysisResult(**result).model_dump()
    )


CHILDREN = {
    "Total?": child(verified=True, answer="300"),
    "North?": child(verified=True, answer="219.75"),
    "South?": child(verified=True, answer="80.25"),
    "Doubted?": child(answer="4242", explanation="It is 4242.", doubts=["No."]),
    "Broken?": child("failed", RunError(code="max_rounds", message="Spent.")),
    "Weather?": child(answerable=False, explanation="There is no such column."),
    "Long?": child(verified=True, answer=", ".join(["123456789"] * 1000)),
}


class Loop:
    def __init__(self, generator, writer="It is 300 [1].", guidance=(), **given):
        drafts = [writer] if isinstance(writer, str) else writer
        self.model = Analyst(generator=generator, writer=list(map(report, drafts)))
        self.state, self.guidance = RESEARCH.state(question="How are sales?", **given), guidance
        self.children, self.spawned, self.phases = dict(CHILDREN), [], []
        self.run_from("analyze")

    def run_from(self, phase):
        self.outcome = Go(then=phase)
        while not isinstance(self.outcome, Finish):
            self.phases.append(self.outcome.then)
            assert len(self.phases) < 60
            self.state = RESEARCH.load(self.state.model_dump(mode="json"), RESEARCH.version)
            work = RESEARCH.phases[self.outcome.then].work
            self.outcome = work(self.state, Ports(self.perform, self.guidance))
            if isinstance(self.outcome, Spawn):
                self.spawned.append([each.input["question"] for each in self.outcome.children])
        self.result = self.outcome.result

    def perform(self, effect):
        if isinstance(effect, DescribeFiles):
            return Survey(context="files", shown=1, total=1, method="all", warnings=[], unknown=[])
        if isinstance(effect, AskModel):
            if isinstance(reply := self.model.reply_to(effect.body), Exception):
                raise reply
            return Reply(text=reply, model="any", usage=Usage())
        return Children.model_construct(runs=[self.children[each] for each in self.spawned[-1]])


def test_one_refinement_asks_what_the_draft_lacks_and_the_writer_revises():
    loop = Loop(
        [asks("Total?", "North?"), asks("total?", "South?")],
        ["It is 300 [1].", "It is 300 [1], with 219.75 [2] and 80.25 [3]."],
    )
    assert loop.phases == ["analyze", *["divide", "gather", "write"] * 2, "conclude"]
    assert loop.spawned == [["Total?", "North?"], ["South?"]]
    for role in ("generator", "writer"):
        assert "<draft>\nIt is 300 [1].\n</draft>" in loop.model.prompts(role)[1]
    assert loop.result["report"] == "# How are sales?\n\nIt is 300 [1], with 219.75 [2] and 80.25 [3].\n"


def test_refining_ends_when_nothing_is_missing():
    loop = Loop([asks("Total?", "North?"), asks()], refinements=5)
    assert loop.model.roles == ["generator", "writer", "generator"]
    assert loop.outcome.stop_reason == "completed"


def test_the_first_round_has_two_sub_questions_at_least_and_its_breadth_at_most():
    loop = Loop([asks("Total?", "TOTAL?"), asks("Total?", "North?", "South?")], breadth=2, refinements=0)
    assert "at least 2 different" in loop.model.prompts("generator")[1]
    assert loop.spawned == [["Total?", "North?"]]


def test_a_generator_that_twice_gives_no_list_fails_the_step():
    with pytest.raises(StepFailed, match="generator was unusable twice"):
        Loop("<sub_questions>1. Total?\n2. North?</sub_questions>")


def test_a_prompt_that_is_too_long_describes_the_files_in_less_room():
    loop = Loop([StepFailed("prompt_too_long", "Too long."), asks("Total?", "North?")], refinements=0)
    assert (loop.phases[:4], loop.state.context_share) == (["analyze", "divide"] * 2, 0.25)


def test_wishes_and_guidance_reach_both_roles():
    loop = Loop(asks("Total?", "North?"), guidelines="For the board.", guidance=["Skip VAT."], refinements=0)
    assert [("For the board." in text, "Skip VAT." in text) for _, text in loop.model.asked] == [
        (True, True)
    ] * 2


def test_the_writer_mends_once_and_what_still_fails_is_withheld():
    loop = Loop(asks("Total?", "North?"), "It is 300 [1].\n\nIt will be 450 [1].", refinements=0)
    assert loop.model.roles == ["generator", "writer", "writer"]
    assert "not in the result of [1]: 450" in loop.model.prompts("writer")[1]
    assert loop.result["withheld"] == 1
    assert "450" not in str(loop.result)
    assert "failed the checks" in loop.result["report"]


def test_a_verified_answer_that_the_writer_passes_over_is_still_reported():
    loop = Loop(asks("Total?", "North?"), refinements=0)
    assert loop.result["report"].endswith("## Further answers\n\n**North?** [2]\n\n219.75\n")


def test_a_long_answer_is_cut_between_its_figures():
    loop = Loop(asks("Total?", "Long?"), refinements=0)
    assert loop.result["sub_questions"][1]["answer"].endswith(
        " 123456789,\n\n(The rest of this answer is left out.)"
    )


def test_each_kind_of_gap_is_named_and_its_answer_reaches_no_one():
    loop = Loop([asks("Total?", "Doubted?", "Broken?", "Weather?"), asks()])
    assert loop.result["report"].endswith(
        "## Gaps\n\n"
        "- Doubted? [2] **Its answer did not pass the checks.**\n"
        "- Broken? [3] **Its analysis failed. Cause: `max_rounds`.**\n"
        "- Weather? [4] **The files cannot answer this.**\n"
    )
    assert (loop.result["gaps"], loop.outcome.stop_reason) == ([2, 3, 4], "some_failed")
    assert "4242" not in str([loop.model.asked, loop.result])


def test_with_nothing_verified_no_report_is_written_and_a_retry_asks_again():
    loop = Loop([asks("Broken?", "Weather?"), asks()])
    assert loop.outcome.error.code == "nothing_verified"
    assert "writer" not in loop.model.roles

    loop.children["Broken?"] = CHILDREN["Total?"]
    loop.run_from("conclude")
    assert loop.spawned[-1] == ["Broken?"]
    assert (loop.outcome.error, loop.outcome.stop_reason, loop.result["gaps"]) == (None, "completed", [2])


def test_files_that_answer_nothing_are_a_proper_result():
    loop = Loop([asks("Weather?", "Broken?"), asks()])
    loop.children["Broken?"] = CHILDREN["Weather?"]
    loop.run_from("conclude")
    assert (loop.outcome.error, loop.outcome.stop_reason) == (None, "unanswerable")
    assert "there are no findings" in loop.result["report"]


def test_the_default_budget_grows_with_the_work():
    defaults = Limits(max_rounds=10, max_steps=200, max_cost_usd=5, max_seconds=1800)
    budget = RESEARCH.budget(RESEARCH.state(question="Why?"), defaults, 1)
    assert defaults.changed(budget) == (10, 200, 20, 3600)
