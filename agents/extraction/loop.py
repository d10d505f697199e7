"""The `extraction` kind. An ordinary file takes two steps, `read` and `extract`.

read ─┬─> (draw) ─> extract ─> (repair) ─┬─> (look ─> recheck)
      │                │ cut off         │
      └─> children of the kind `extraction_part`, which start at `extract` ─> gather
"""

from agents.effects import ReadChildren, StepFailed
from agents.extraction import roles, verdict
from agents.extraction.checking import Checker, parse
from agents.extraction.conventions import Conventions
from agents.extraction.fields import Field, Path, pointer
from agents.extraction.findings import Findings, Node
from agents.extraction.merging import merge
from agents.extraction.schemas import prepared
from agents.extraction.source import DrawPages, MeasureQuotes, Part, ReadDocument, parts
from agents.extraction.state import Task, Work
from agents.machine import Child, Finish, Go, Kind, Outcome, Phase, Ports, Spawn, always
from agents.roles import Malformed

TOO_MUCH = ("truncated", "prompt_too_long")
UNUSABLE = (*TOO_MUCH, "refused", "malformed")
MENDABLE = ("unsupported", "schema", "rows")
MOST_FAULTS = 30
LOOK_PAGES = 4


def read(work: Work, ports: Ports) -> Outcome:
    document = ports.perform(ReadDocument())
    conventions = Conventions.of("\n".join(line.text for line in document.lines), work.locale)
    first, *rest = parts(document, prepared(work.json_schema).root.has_rows)
    work.given = Task(source=document.source, conventions=conventions, part=first)
    if rest:
        return _divide(work, [first, *rest])
    return Go(then="draw" if work.task.scans else "extract")


def draw(work: Work, ports: Ports) -> Outcome:
    _draw(work, ports, work.task.scans)
    return Go(then="extract")


def extract(work: Work, ports: Ports) -> Outcome:
    if work.task.scans and work.pictures is None:
        return Go(then="draw")
    try:
        work.reply = _ask(work, ports)
        work.findings = _check(work, ports, work.reply, prepared(work.json_schema).root)
        work.faults = _faults(work)
    except Malformed as fault:
        work.faults = [str(fault)]
    except StepFailed as failed:
        if failed.error.code in TOO_MUCH and (halves := work.task.part.halves()):
            return _divide(work, halves)
        raise
    return Go(then="repair") if work.faults else _conclude(work)


def repair(work: Work, ports: Ports) -> Outcome:
    """If the repair is unusable, the first reply stands with its faults."""
    try:
        work.findings = _check(work, ports, _ask(work, ports), prepared(work.json_schema).root)
    except Malformed as fault:
        if not work.findings:
            message = f"The model's reply was unusable twice. {fault} Retry, or use a stronger model."
            raise StepFailed("malformed", message) from None
    except StepFailed as failed:
        if not work.findings or failed.error.code not in UNUSABLE:
            raise
    return _conclude(work)


def gather(work: Work, ports: Ports) -> Outcome:
    children = ports.perform(ReadChildren()).runs
    if stopped := next((child for child in children if child.status != "succeeded"), None):
        cause = stopped.error.message if stopped.error else "It was cancelled."
        raise StepFailed(stopped.error.code if stopped.error else "cancelled", f"{stopped.title}: {cause}")
    in_order = sorted(children, key=lambda child: child.input["given"]["part"]["first"])
    work.findings = merge([Findings.model_validate(child.result) for child in in_order])
    return _conclude(work)


def look(work: Work, ports: Ports) -> Outcome:
    """Draw the pages where the fields should be: beside the others of their row, or first or last."""
    owners = [owner for path, owner in _unsound(work) if len(path) > 1]
    beside = [node.evidence.page for owner in owners for _, node in owner.walk() if node.evidence]
    count = work.task.source.pages
    likely = dict.fromkeys([*filter(None, beside), 1, count, min(2, count), max(count - 1, 1)])
    pages = sorted(list(likely)[:LOOK_PAGES])
    _draw(work, ports, pages)
    work.task.part = Part.of(ports.perform(ReadDocument(pages=pages)).lines)
    return Go(then="recheck") if work.pictures else _finish(work)


def recheck(work: Work, ports: Ports) -> Outcome:
    schema, wanted = prepared(work.json_schema).root, _unsound(work)
    fields = Field(properties={pointer(path): schema.at(path) for path, _ in wanted})
    told = [verdict.described(path, owner) for path, owner in wanted]
    try:
        reply = ports.perform(roles.request("second_look", work, ports.guidance, wanted=told)).text
        seen = _check(work, ports, reply, fields).root.fields or {}
    except Malformed:
        seen = {}
    except StepFailed as failed:
        if failed.error.code not in UNUSABLE:
            raise
        seen = {}
    for path, owner in wanted:
        if (node := seen.get(pointer(path))) and owner.fields is not None:
            owner.fields[str(path[-1])] = node
    return _finish(work)


def _unsound(work: Work) -> list[tuple[Path, Node]]:
    return verdict.unsound(work.found.root, prepared(work.json_schema).root)[:MOST_FAULTS]


def _draw(work: Work, ports: Ports, pages: list[int]) -> None:
    source = work.task.source
    work.pictures = ports.perform(DrawPages(sha256=source.sha256, format=source.format, pages=pages)).by_page


def _ask(work: Work, ports: Ports) -> str:
    given = {"is_whole": not work.is_part, "faults": work.faults, "reply": work.findings and work.reply}
    return ports.perform(roles.request("extractor", work, ports.guidance, **given)).text


def _check(work: Work, ports: Ports, reply: str, field: Field) -> Findings:
    task = work.task
    checker = Checker(task.part, task.conventions, task.source.scans, work.pictures or ())
    findings = checker.findings(parse(reply), field)
    if task.source.bundle and checker.spans:
        quotes = list(dict.fromkeys(tuple(spans) for _, spans, _ in checker.spans.values()))
        measured = ports.perform(MeasureQuotes(bundle=task.source.bundle, quotes=list(map(list, quotes))))
        boxes = dict(zip(quotes, measured.boxes, strict=True))
        for evidence, spans, _ in checker.spans.values():
            evidence.box = boxes[tuple(spans)]
    return findings


def _faults(work: Work) -> list[str]:
    """A failed rule is not among them, or the model might bend a figure until it holds."""
    schema = prepared(work.json_schema)
    issues = [*work.found.issues(), *schema.issues(work.found.root.data(schema.root))]
    return [issue.message for issue in issues if issue.code in MENDABLE][:MOST_FAULTS]


def _divide(work: Work, pieces: list[Part]) -> Outcome:
    shared = work.model_dump(mode="json", include={"name", "json_schema", "locale"}) | {"is_part": True}
    tasks = [work.task.narrowed(part).model_dump(mode="json") for part in pieces]
    children = [Child(kind=PART.name, input=shared | {"given": task}, files=[]) for task in tasks]
    return Spawn(children=children, then="gather")


def _conclude(work: Work) -> Outcome:
    work.reply, work.faults = None, []
    if work.is_part:
        findings, work.findings = work.found, None
        return Finish(result=findings.model_dump(mode="json", exclude_defaults=True))
    source = work.task.source
    if source.bundle and len(source.scans) < source.pages and _unsound(work):
        return Go(then="look")
    return _finish(work)


def _finish(work: Work) -> Outcome:
    result = verdict.result(work)
    work.given = work.findings = None  # The result holds all that is still wanted.
    return Finish(
        result=result.model_dump(mode="json"), stop_reason="needs_review" if result.issues else "completed"
    )


SHARED = {
    "extract": Phase("think", extract),
    "draw": Phase("compute", draw),
    "repair": Phase("think", repair),
    "gather": Phase("compute", gather),
}
EXTRACTION = Kind(
    name="extraction",
    state=Work,
    phases={
        "read": Phase("compute", read),
        **SHARED,
        "look": Phase("compute", look),
        "recheck": Phase("think", recheck),
    },
    title=lambda work: work.name,
    needs_model=always,
)
PART = Kind(
    name="extraction_part",
    state=Work,
    phases=SHARED,
    title=lambda work: f"Lines {work.task.part.first} to {work.task.part.last}",
    needs_model=always,
)
KINDS = [EXTRACTION, PART]
