"""Effects on a batch's items. Each can be done again with the same outcome, as its step may start over."""

import hashlib
from collections import Counter
from typing import Any
from uuid import UUID

from agents.batch import Enlisted, EnlistFiles, NextWave, ParseItems, Share, Wave
from agents.effects import StepFailed
from datamill.models.batches import Ask, Counts, Extract
from documents.models import Description
from store import files, items, memories
from store.errors import Invalid
from store.files import Content
from store.readings import Key
from workers.effects.scope import Scope
from workers.reading import Reader
from workers.unpacking import CONTAINERS, unpack

ROWS_AT_ONCE = 2000


def enlist_files(effect: EnlistFiles, scope: Scope) -> Enlisted:
    run, call = scope.run, scope.services.database.call
    contents, refusals = _inputs(scope)
    count = min(effect.sample or len(contents), len(contents))
    chosen = [contents[number * len(contents) // count] for number in range(count)]
    work = (
        f"{effect.operation.model_dump_json()} {run.model or scope.services.settings.model_for('standard')}"
    )
    if isinstance(effect.operation, Ask) and effect.operation.memory:  # A new fact may change an answer.
        work += call(memories.facts_version, run.workspace_id)
    salt = hashlib.sha256(work.encode()).hexdigest()
    for start in range(0, count, ROWS_AT_ONCE):
        rows = [
            {
                **content._asdict(),
                "number": number,
                "fingerprint": _fingerprint(effect, salt, content),
                "status": "failed" if content in refusals else None,
                "error": refusals.get(content),
            }
            for number, content in enumerate(chosen[start : start + ROWS_AT_ONCE], start + 1)
        ]
        call(items.add_items, run.workspace_id, run.id, rows)
    return Enlisted(files=len(contents))


def _inputs(scope: Scope) -> tuple[list[Content], dict[Content, dict[str, str]]]:
    """A ZIP gives way to its members. A mail stays, beside its attachments."""
    run, call = scope.run, scope.services.database.call
    contents, refusals = set(call(files.files_of_run, run.files_of)), {}
    reader = Reader(scope.services, run.workspace_id, scope.stopped)
    containers = sorted(content for content in contents if Key.of(content).suffix in CONTAINERS)
    reader.read(containers)
    for container in containers:
        try:
            members = unpack(reader, [container])
        except Invalid as invalid:
            refusals[container] = {"code": "bad_archive", "message": str(invalid)}
        else:
            call(files.attach_files, run.workspace_id, run.files_of, members)
            contents |= set(members)
    archives = reader.read([content for content in contents if Key.of(content).suffix == ".zip"])
    opened = {archive for archive, reading in archives.items() if reading.description["members"]}
    return sorted(contents - (opened - refusals.keys())), refusals


def _fingerprint(effect: EnlistFiles, salt: str, content: Content) -> str | None:
    """Only what a model does is worth keeping. An analysis is told the file's name, and an extraction not."""
    match effect.operation:
        case Extract():
            subject = Key.of(content).suffix
        case Ask():
            subject = content.name
        case _:
            return None
    return hashlib.sha256(f"{salt} {content.sha256} {subject}".encode()).hexdigest()


def next_wave(effect: NextWave, scope: Scope) -> Wave:
    run, call = scope.run, scope.services.database.call
    if effect.again:
        call(items.reopen_failed, run.id)
    if effect.reuse:
        named = call(items.reuse, run.workspace_id, run.id, effect.number)
        call(files.attach_blobs, run.workspace_id, run.id, named)
    waiting = call(items.waiting_items, run.id, effect.number, effect.size * effect.items_a_child)
    shares: dict[Any, Share] = {}
    for position, item in enumerate(waiting):
        # The id follows from the item, so that a step that starts over assigns the same.
        child_id = UUID(int=run.id.int + (effect.number << 32) + item.number)
        together = item.fingerprint or position // effect.items_a_child
        shares.setdefault(together, Share(child_id=child_id, numbers=[], name=item.name)).numbers.append(
            item.number
        )
    assigned = {number: share.child_id for share in shares.values() for number in share.numbers}
    call(items.assign, run.id, effect.number, assigned)
    return Wave(shares=list(shares.values()), counts=call(items.count_items, run.id), cost_usd=run.cost_usd)


def parse_items(effect: ParseItems, scope: Scope) -> Counts:
    run, call = scope.run, scope.services.database.call
    if not run.ancestors:
        raise StepFailed("not_in_a_batch", "This run is a part of a batch. Fork the batch instead.")
    contents = call(items.contents_of, run.ancestors[-1], effect.numbers)
    read = Reader(scope.services, run.workspace_id, scope.stopped).read(list(contents.values()))
    outcomes = [
        {"number": number, **_parsed(Description(**read[content].description), read[content].bundle)}
        for number, content in contents.items()
    ]
    call(
        files.attach_blobs,
        run.workspace_id,
        run.ancestors[-1],
        [each.bundle for each in read.values() if each.bundle],
    )
    call(items.settle, run.ancestors[-1], outcomes)
    return Counts(total=len(outcomes), **Counter(outcome["status"] for outcome in outcomes))


def _parsed(description: Description, bundle: str | None) -> dict[str, Any]:
    if description.error or description.format == "unknown":
        cause = description.error or "No reader knows this format. Convert the file, or use a script."
        return {"status": "failed", "error": {"code": "unreadable", "message": cause}}
    result = description.model_dump(include={"format", "pages", "table_count", "warnings"}) | {
        "bundle": bundle
    }
    return {"status": "needs_review" if description.unreadable_pages else "succeeded", "result": result}
