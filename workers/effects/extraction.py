"""Effects on the one file of an extraction. Whatever parses the file runs in the sandbox."""

from pathlib import Path
from typing import Any

from agents.effects import StepFailed
from agents.extraction.boxes import Layout
from agents.extraction.source import (
    Boxes,
    Document,
    DrawPages,
    MeasureQuotes,
    Pictures,
    ReadDocument,
    Source,
    numbered,
)
from datamill.models.results import Artifact
from documents.bundle import Bundle
from documents.models import Description, Page
from documents.rendering import WORKBOOKS
from store import files
from store.files import Content
from store.readings import Key
from workers import drawing
from workers.effects.scope import Scope
from workers.reading import Reader

MOST_CHARACTERS = 3_000_000


def read_document(effect: ReadDocument, scope: Scope) -> Document:
    services, run = scope.services, scope.run
    content = services.database.call(files.files_of_run, run.files_of)[0]
    described, bundle = Reader(services, run.workspace_id, scope.stopped).read([content])[content]
    about = Description(**described)
    if about.error or about.format == "unknown" or not bundle:
        cause = about.error or "No reader knows this format. Convert the file, or use a script."
        raise StepFailed("unreadable", cause)
    _check_length(about.characters)
    if about.pages and about.format not in WORKBOOKS:
        with Bundle(_path(scope, bundle)) as opened:
            pages = opened.pages()
    else:
        pages = [Page(number=1, text=_spelled(content, scope) if about.table_count else "")]
    source = Source(
        sha256=content.sha256,
        format=about.format,
        pages=len(pages),
        bundle=bundle if about.format in drawing.LAID_OUT else None,
        scans=[page.number for page in pages if page.method != "text"],
        unread={page.number: page.reason or "" for page in pages if page.method == "unreadable"},
    )
    if not source.scans and not any(page.text.strip() for page in pages):
        raise StepFailed("unreadable", "The file holds no text. Check that it is the right one.")
    lines = [line for line in numbered(pages) if effect.pages is None or line.page in effect.pages]
    return Document(source=source, lines=lines)


def _spelled(content: Content, scope: Scope) -> str:
    name = f"file{Key.of(content).suffix}"
    script = "from documents.spelling import spelled\n"
    script += f"with open('text', 'w', errors='replace') as out: out.writelines(spelled({name!r}))"
    inputs = {name: _path(scope, content.sha256)}
    with scope.services.sandbox.run(
        script, inputs, drawing.limits(scope.services), scope.stopped
    ) as execution:
        if execution.error:
            raise StepFailed("unreadable", f"The reader stopped on this file. {execution.error.message}")
        _check_length(execution.artifacts["text"].stat().st_size)
        return execution.artifacts["text"].read_text(errors="replace")


def _check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        message = f"The file has more than {MOST_CHARACTERS:,} characters of text. Split it, or use a script."
        raise StepFailed("too_long", message)


def draw_pages(effect: DrawPages, scope: Scope) -> Pictures:
    services, run = scope.services, scope.run
    drawn = drawing.draw(
        services, run.workspace_id, effect.sha256, effect.format, effect.pages, scope.stopped
    )
    services.database.call(
        files.attach_blobs, run.workspace_id, run.id, [each.sha256 for each in drawn.values()]
    )
    return Pictures(
        by_page={
            page: Artifact(name=f"page-{page}.jpg", media_type="image/jpeg", **blob._asdict())
            for page, blob in drawn.items()
        }
    )


def measure_quotes(effect: MeasureQuotes, scope: Scope) -> Boxes:
    with Bundle(_path(scope, effect.bundle)) as bundle:
        numbers = {spans[0].page for spans in effect.quotes}
        layouts = {page: Layout(bundle.pages(page - 1, 1)[0].text, bundle.words(page)) for page in numbers}
    return Boxes(boxes=[layouts[spans[0].page].box(spans) for spans in effect.quotes])


def _path(scope: Scope, sha256: str) -> Path:
    return scope.services.blobs.path(scope.run.workspace_id, sha256)


HANDLERS: dict[Any, Any] = {ReadDocument: read_document, DrawPages: draw_pages, MeasureQuotes: measure_quotes}
