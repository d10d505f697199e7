"""What is refused, and the ways that a definition may be written."""

import pytest
from pydantic import ValidationError

from agents.workflow.patterns import Unrunnable
from datamill.definitions import read_definition
from datamill.errors import DatamillError
from tests.agents.workflow.definitions import definition, loop, parallel, step
from tests.agents.workflow.fakes import plan

FIFTY = [f"b{number}" for number in range(50)]


@pytest.mark.parametrize(
    ("shape", "told"),
    [
        (definition("sequence", step("a", dependsOn=["b"]), step("b", dependsOn=["a"])), "'a' -> 'b'.*cycle"),
        (definition("sequence", step("a", dependsOn=["a"])), "'a' -> 'a' form a cycle"),
        (definition("sequence", step("a", dependsOn=["z"])), "'a' depends on 'z', but no step"),
        (definition("sequence", step("a", dependsOn=["b"]), "b"), "'a' depends on 'b'.*does not run before"),
        (definition("swarm", "a", "b", step("c", dependsOn=["b"]), "d"), "'c' depends on 'b'"),
        (definition("sequence", "a", "a"), "Two steps have the id 'a'"),
        (definition("sequence", step("a", agentProfile="ghost")), "'a' names the profile 'ghost'"),
        (loop(2, agentProfile="ghost"), "'a' names the profile 'ghost'"),
        (definition("sequence", step("a", requireApproval=True)), "step 'a': requireApproval: Extra"),
        (definition("sequence", step("a", dependsOn=[], depends_on=[])), "step 'a'.*the same key"),
        (definition("sequence", step("../a")), "step '../a': id"),
        (
            definition("sequence", step("a", assignedAgent="oracle")),
            "'a' is assigned to 'oracle'.*analysis, research, task",
        ),
        (loop(2, assignedAgent="oracle"), "'a' is assigned to 'oracle'"),
        (loop(2, assignedAgent="research", completionSignals=["DONE"]), "'a'.*cannot end with a signal"),
        (
            loop(2, step("a", assignedAgent="analysis"), assignedAgent="research"),
            "'a' and loopConfig disagree",
        ),
        (
            definition("sequence", step("a", assignedAgent="analysis", agentProfile="cheap")),
            "'a'.*model tiers",
        ),
        (definition("sequence", step("a", prompt="{{ topic }}")), "'a' uses the variable 'topic'"),
        (definition("planner-executor", "a"), "'a' writes a plan that no step"),
        (definition("loop", "a"), "'a' would repeat without end"),
        (loop(2) | {"steps": [step("a"), step("b")]}, "'b' would never run"),
        (definition("parallel", "a", "b"), "'b' is a branch.*none merges"),
        (definition("parallel", "a", "b", step("m", dependsOn=["a"])), "'m' merges every branch, so add 'b'"),
        (definition("parallel", "a", step("m", dependsOn=["a"]), step("n", dependsOn=["m"])), "'m' and 'n'"),
        (definition("swarm", "a", "b"), "'a' has no worker"),
        (parallel(*FIFTY, "over"), "'over' is past the limit of 50"),
        (definition("swarm", "a", *FIFTY, "over", "z"), "'over' is past the limit of 50"),
        (definition("sequence", "a", loopConfig={"maxIterations": 2}), "loopConfig has no effect"),
        (definition("sequence", "a", swarmConfig={}), "swarmConfig has no effect"),
        (loop(2, timeBudget=5), "timeBudget"),
    ],
)
def test_a_definition_that_cannot_run_as_written_is_refused_with_its_step(shape, told):
    with pytest.raises((Unrunnable, ValidationError), match=told):
        plan(shape, cheap={"model_tier": "cheap"})


def test_keys_mean_the_same_in_snake_case():
    camel = step("a", requiresApproval=True, assignedAgent="analysis", agentProfile="p")
    snake = step("a", requires_approval=True, assigned_agent="analysis", agent_profile="p")
    config = {"max_iterations": 2, "time_budget_ms": 5, "completion_signals": ["END"]}
    assert plan(loop(2, camel, timeBudgetMs=5, completionSignals=["END"]), p={}) == plan(
        definition("loop", snake, loop_config=config), p={}
    )
    swarm = definition(
        "swarm", "a", "b", step("c", depends_on=["b"]), swarm_config={"worker_concurrency_limit": 9}
    )
    assert plan(swarm).at_once == 9


def test_a_value_stays_text_and_an_unused_one_is_refused():
    shape = definition("sequence", step("a", prompt="{{x}} {{ y }} {% z %} {x}"))
    assert plan(shape, {"x": r"{{y}}\1", "y": "2"}).steps[0].prompt == r"{{y}}\1 2 {% z %} {x}"
    with pytest.raises(Unrunnable, match="'typo' is unused"):
        plan(shape, {"x": "", "y": "", "typo": ""})
    with pytest.raises(Unrunnable, match="pass 2,000,000 characters at step 'a'"):
        plan(definition("sequence", step("a", prompt="{{x}}" * 3000)), {"x": "x" * 500_000})


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        (
            "a.yaml",
            "steps:\n- {requiresApproval: true, requiresApproval: false}",
            "'requiresApproval' is given 2",
        ),
        ("a.json", '{"pattern": "loop", "pattern": "swarm"}', "'pattern' is given 2"),
        ("a.yaml", "pattern: loop\nsteps: [", "line 2"),
        ("a.yaml", "prompt: {{topic}}", "line 1"),
        ("a.yaml", "", "has the keys `pattern` and `steps`"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, name, text, told):
    (tmp_path / name).write_text(text)
    with pytest.raises(DatamillError, match=told):
        read_definition(tmp_path / name)
