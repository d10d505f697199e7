"""The loop pattern."""

import pytest

from agents.machine import Limits
from agents.workflow.loop import WORKFLOW
from agents.workflow.signals import without_signal
from agents.workflow.state import KEPT_CHARACTERS, KEPT_ITERATIONS
from tests.agents.workflow.definitions import loop, outputs_in, step
from tests.agents.workflow.fakes import DOWN, Flow, plan


def ending(flow):
    return flow.outcome.stop_reason, flow.result.iterations, flow.result.output


def test_an_iteration_is_told_its_number_its_last_output_and_the_signal():
    flow = Flow(loop(3), a=["one", "two", "three"])
    assert ending(flow) == ("max_iterations", 3, "three")
    assert [outputs_in(prompt) for prompt in flow.prompts("a")] == [[], ["one"], ["two"]]
    assert "iteration 2 of at most 3" in flow.prompts("a")[1]
    assert all("LOOP_COMPLETE" in prompt for prompt in flow.prompts("a"))
    assert [(each.iteration, each.output, each.seconds) for each in flow.result.steps] == [
        (1, "one", 1),
        (2, "two", 1),
        (3, "three", 1),
    ]


@pytest.mark.parametrize(
    ("reply", "work"),
    [
        ("LOOP_COMPLETE", ""),
        ("Text\nloop_complete\n", "Text"),
        ("Text\r\n\r\n**Loop_Complete**.", "Text"),
        ("All done. LOOP_COMPLETE", "All done."),
        ('He said "stop." LOOP_COMPLETE', 'He said "stop."'),
        ("f(x)\nLOOP_COMPLETE", "f(x)"),
        ("```\ncode\n```\nLOOP_COMPLETE", "```\ncode\n```"),
        ("LOOP_COMPLETE\nText", "Text"),
        ("Text\nLOOP_COMPLETE\nAnything else?", "Text\nAnything else?"),
        ("Not LOOP_COMPLETE yet", None),
        ("This is not LOOP_COMPLETE.", None),
        ("I will say LOOP_COMPLETE when I am done.", None),
        ("It is not... LOOP_COMPLETE", None),
        ("LOOP_COMPLETE? No.", None),
        ("LOOP_COMPLETE: false", None),
        ("NOT_LOOP_COMPLETE", None),
        ("status.LOOP_COMPLETE", None),
    ],
)
def test_a_signal_stands_alone_and_the_work_around_it_is_kept_as_it_is(reply, work):
    assert without_signal(reply, ["LOOP_COMPLETE"]) == work


def test_a_mention_goes_on_and_a_bare_signal_leaves_the_work_before_it():
    flow = Flow(loop(9), a=["Not LOOP_COMPLETE yet", "final", "loop_complete"])
    assert ending(flow) == ("agent_signaled", 3, "final")


def test_given_signals_replace_the_default_and_win_on_the_last_iteration():
    flow = Flow(loop(2, completionSignals=["[DONE]", "fin"]), a=["LOOP_COMPLETE", "Text\n[done]"])
    assert ending(flow) == ("agent_signaled", 2, "Text")
    assert "[DONE] or fin" in flow.prompts("a")[0]
    assert ending(Flow(loop(2, completionSignals=[]), a=["LOOP_COMPLETE"]))[0] == "max_iterations"


def test_the_time_budget_ends_a_loop_after_the_iteration_that_used_it_up():
    assert ending(Flow(loop(9, timeBudgetMs=2500))) == ("time_budget", 3, "out of a")


def test_a_failed_iteration_fails_the_loop_and_is_retried_with_the_last_output():
    flow = Flow(loop(2), a=["one", DOWN, "two"])
    assert (ending(flow), flow.statuses) == (("error", 1, None), ["succeeded", "failed"])
    assert flow.outcome.error.message.startswith("Step 'a' (iteration 2) failed")
    assert ending(flow.retry()) == ("max_iterations", 2, "two")
    assert flow.prompts("a")[1] == flow.prompts("a")[2]


def test_every_iteration_of_a_flagged_step_is_approved_with_a_note_of_its_own():
    flow = Flow(loop(2, step("a", requiresApproval=True))).approve("First note.")
    assert (len(flow.asked), outputs_in(flow.outcome.message)) == (1, ["out of a"])
    flow.approve("Second note.")
    assert [("First" in each, "Second" in each) for each in flow.prompts("a")] == [
        (True, False),
        (False, True),
    ]


def test_loop_config_names_the_agent_and_the_profile():
    answers = [
        {"answer": "1", "verified": True},
        {"answer": "2", "explanation": "LOOP_COMPLETE", "verified": True},
    ]
    shape = loop(5, assignedAgent="analysis", agentProfile="careful")
    flow = Flow(shape, profiles={"careful": {"instructions": "Check twice."}}, a=answers)
    assert ending(flow) == ("agent_signaled", 2, "2")
    assert "Check twice." in flow.spawns[1].children[0].input["question"]


def test_hundreds_of_long_iterations_fit_the_default_budget_and_a_small_state():
    replies = [f"{number:4} " * 2000 for number in range(300)]
    flow = Flow(loop(300), a=replies)
    assert [each.output for each in flow.events] == replies
    assert (len(flow.result.steps), flow.result.iterations) == (KEPT_ITERATIONS, 300)
    assert max(flow.sizes) < KEPT_CHARACTERS + 10_000
    budget = WORKFLOW.budget(plan(loop(300)), Limits(10, 200, 5, 1800), 0)
    assert budget.max_steps > len(flow.phases)
    assert budget.max_rounds > flow.phases.count("iterate") == 300
