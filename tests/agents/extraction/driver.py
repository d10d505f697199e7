"""Takes an extraction through its phases, with plain fakes for the model, the file and the children."""

import json
from pathlib import Path
from types import SimpleNamespace

from agents.effects import AskModel, ReadChildren, StepFailed
from agents.extraction.loop import EXTRACTION, PART
from agents.extraction.source import Boxes, Document, DrawPages, Pictures, ReadDocument, Source, numbered
from agents.machine import Finish, Ports, Spawn
from datamill.models.extraction import ExtractionResult
from datamill.models.results import Artifact
from documents.models import Page
from llm.messages import Reply, Usage

INVOICE = json.loads((Path(__file__).parents[3] / "examples" / "invoices" / "invoice.json").read_text())
RULES = INVOICE.pop("x-rules")


def cite(quote, value, line=None, **more):
    return {"@line": line, "@quote": quote, "@value": value} | {f"@{key}": each for key, each in more.items()}


def schema_of(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


class Extraction:
    """Pages are parted by form feeds. A reply is data, text, an exception or a function of the request."""

    def __init__(self, text, schema, *replies, rules=(), locale=None, **source):
        self.pages = [Page(number=number, text=each) for number, each in enumerate(text.split("\f"), 1)]
        self.source = Source(sha256="file", format="pdf", pages=len(self.pages), **source)
        self.replies, self.requests, self.phases = list(replies), [], []
        given = {"name": "file", "schema": schema, "rules": list(rules), "locale": locale}
        self.outcome = self.run(EXTRACTION, given)
        self.result = ExtractionResult(**self.outcome.result)
        self.data, self.evidence = self.result.data, self.result.evidence
        self.issues = [(issue.code, issue.pointer) for issue in self.result.issues]

    def run(self, kind, given):
        state, phase, children = kind.state.model_validate(given), next(iter(kind.phases)), []
        while True:
            self.phases.append(phase)
            state = kind.load(json.loads(json.dumps(state.model_dump(mode="json"))), kind.version)
            outcome = kind.phases[phase].work(state, Ports(lambda effect: self.perform(effect, children)))
            if isinstance(outcome, Finish):
                return outcome
            if isinstance(outcome, Spawn):
                children[:] = [self.child(each.input) for each in outcome.children]
            phase = outcome.then

    def child(self, given):
        try:
            return SimpleNamespace(status="succeeded", input=given, result=self.run(PART, given).result)
        except StepFailed as failed:
            return SimpleNamespace(status="failed", title="A part", error=failed.error)

    def perform(self, effect, children):
        match effect:
            case ReadDocument():
                lines = [line for line in numbered(self.pages) if line.page in (effect.pages or [line.page])]
                return Document(source=self.source, lines=lines)
            case DrawPages():
                picture = Artifact(name="page.jpg", size=1, sha256="picture", media_type="image/jpeg")
                return Pictures(by_page=dict.fromkeys(effect.pages, picture))
            case ReadChildren():
                return SimpleNamespace(runs=children)
            case AskModel():
                return Reply(text=self.reply(effect), model="any", usage=Usage())
        return Boxes(boxes=[None] * len(effect.quotes))

    def reply(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply := reply(request) if callable(reply) else reply, Exception):
            raise reply
        return reply if isinstance(reply, str) else f"<data>{json.dumps(reply)}</data>"
