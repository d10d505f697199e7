"""A small engine with a fake model, clock and children. States pass through JSON, as real ones do."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from agents.effects import AskModel, Children, Clock, ReadChildren, ReadClock, ReadRun, StepFailed
from agents.machine import Go, Ports, Spawn
from agents.workflow.branch import BRANCH
from agents.workflow.loop import WORKFLOW
from agents.workflow.planning import make_plan
from datamill.models.runs import Budget, Run
from datamill.models.workflows import Definition, Profile, WorkflowResult
from llm.messages import Reply, Usage
from tests.agents.workflow.definitions import step_of

DAWN = datetime(2027, 1, 1, tzinfo=UTC)
DOWN = StepFailed("refused", "The model refused.")


def plan(definition, variables=None, **profiles):
    saved = {name: Profile.model_construct(**fields) for name, fields in profiles.items()}
    return make_plan(Definition.model_validate(definition), variables or {}, saved)


class Flow:
    """`replies` gives a step's replies in turn, and the last from then on. Each takes a second."""

    def __init__(self, definition, variables=None, profiles=None, **replies):
        self.replies, self.requests, self.asked, self.guidance = replies, [], [], []
        self.phases, self.sizes, self.events, self.spawns = [], [], [], []
        self.children, self.runs = [], {}
        self.stored = plan(definition, variables, **profiles or {}).model_dump_json()
        self.go("step")

    def go(self, phase):
        while True:
            self.phases.append(phase)
            self.state = WORKFLOW.load(json.loads(self.stored), WORKFLOW.version)
            self.outcome = WORKFLOW.phases[phase].work(
                self.state, Ports(self.perform, self.guidance, self.events)
            )
            self.stored = json.dumps(self.state.model_dump(mode="json"))
            self.sizes.append(len(self.stored))
            if isinstance(self.outcome, Spawn):
                self.spawns.append(self.outcome)
                self.children = [self.run_child(child) for child in self.outcome.children]
            elif not isinstance(self.outcome, Go):
                return self
            phase = self.outcome.then

    def approve(self, note=None):
        assert self.outcome.reason == "approval"
        self.guidance += [note] if note else []
        return self.go(self.outcome.then)

    def retry(self):
        assert self.outcome.error
        return self.go(self.phases[-1])

    def perform(self, effect):
        match effect:
            case AskModel():
                self.requests.append(effect)
                return Reply(text=self.reply_to(effect.body), model="any", usage=Usage())
            case ReadClock():
                seconds = len(self.asked)
                return Clock(
                    now=DAWN + timedelta(seconds=seconds),
                    seconds=seconds,
                    step_seconds=1,
                    budget=Budget(max_rounds=7),
                )
            case ReadChildren():
                return Children(runs=self.children)
            case ReadRun():
                return self.runs[effect.run_id]

    def reply_to(self, prompt):
        name = step_of(prompt)
        self.asked.append((name, prompt))
        replies = self.replies.get(name, [f"out of {name}"])
        reply = replies[min(len(self.prompts(name)), len(replies)) - 1]
        if isinstance(reply, Exception):
            raise reply
        return reply

    def run_child(self, child):
        """An agent's reply is its result."""
        try:
            if child.kind == BRANCH.name:
                result = (
                    BRANCH.phases["call"]
                    .work(BRANCH.state(**child.input), Ports(self.perform, child.guidance))
                    .result
                )
            else:
                result = self.reply_to("\n".join([child.input["question"], *child.guidance]))
            ending = {"status": "succeeded", "result": result}
        except StepFailed as failed:
            ending = {"status": "failed", "error": failed.error}
        given = {"id": uuid4(), "workspace_id": uuid4(), "kind": child.kind, "input": child.input, **ending}
        plain = {
            "title": "",
            "phase": "",
            "guidance": [],
            "budget": {},
            "usage": {"seconds": 1},
            "last_seq": 1,
        }
        times = {"created_at": DAWN, "finished_at": DAWN + timedelta(seconds=len(self.asked))}
        run = Run(**dict.fromkeys(Run.model_fields) | plain | times | given)
        self.runs[run.id] = run
        return run

    def prompts(self, name):
        return [prompt for asked, prompt in self.asked if asked == name]

    @property
    def order(self):
        return [name for name, _ in self.asked]

    @property
    def result(self):
        finished = getattr(self.outcome, "result", None)
        return WorkflowResult(**finished) if finished else WORKFLOW.work_so_far(self.state)

    @property
    def statuses(self):
        return [each.status for each in self.result.steps]
