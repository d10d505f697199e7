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
from sandbox.models import Limits
from store import files
from store.files import Content
from store.readings import Key
from workers.effects.scope import Scope
from workers.reading import Reader

MOST_CHARACTERS = 3_000_000
LAID_OUT = ("pdf", "image")
SIDE = 1568  # Pixels. Providers scale a larger image down.

DRAW = {
    "pdf": """
import pypdfium2
document = pypdfium2.PdfDocument(open("file", "rb"))
document.init_forms()
def draw(index):
    return document[index].render(scale=SIDE / max(document[index].get_size())).to_pil()
""",
    "image": """
from documents.readers.image import _as_seen, _open
image = _open(Path("file"))
def draw(index):
    image.seek(index)
    return _as_seen(image)
""",
}
SAVE = """
for number in PAGES:
    with suppress(Exception):
        picture = draw(number - 1).convert("RGB")
        picture.thumbnail((SIDE, SIDE))
        picture.save("draft", "JPEG", quality=85)
        Path("draft").rename(f"page-{number}.jpg")
"""
# A table's titles, notes and totals count too, so it is written out whole, as the reader first saw it.
SPELL = """
from documents import load_text, loading, reading
from documents.content import Grid
content = reading.read(Path(NAME))
with open("text", "w", errors="replace") as out:
    if content.format in ("json", "jsonl", "xml") and not content.pages:
        out.write(load_text(NAME))
    else:
        for table in content.tables:
            grid = isinstance(table, Grid)
            print(f"[{table.name}]" if table.name else "", file=out)
            print("" if grid else " | ".join(table.table.column_names), file=out)
            for row in zip(*(cells.to_pylist() for cells in (table if grid else table.table).columns[:])):
                cells = ("" if cell is None else " ".join(str(cell).split()) for cell in row)
                print(" | ".join(cells).rstrip(" |"), file=out)
        out.writelines(page.text for page in content.pages)
"""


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
        bundle=bundle if about.format in LAID_OUT else None,
        scans=[page.number for page in pages if page.method != "text"],
        unread={page.number: page.reason or "" for page in pages if page.method == "unreadable"},
    )
    if not source.scans and not any(page.text.strip() for page in pages):
        raise StepFailed("unreadable", "The file holds no text. Check that it is the right one.")
    lines = [line for line in numbered(pages) if effect.pages is None or line.page in effect.pages]
    return Document(source=source, lines=lines)


def _spelled(content: Content, scope: Scope) -> str:
    name = f"file{Key.of(content).suffix}"
    script, inputs = f"from pathlib import Path\nNAME = {name!r}{SPELL}", {name: _path(scope, content.sha256)}
    with scope.services.sandbox.run(script, inputs, _limits(scope), scope.stopped) as execution:
        if execution.error:
            raise StepFailed("unreadable", f"The reader stopped on this file. {execution.error.message}")
        _check_length(execution.artifacts["text"].stat().st_size)
        return execution.artifacts["text"].read_text(errors="replace")


def _check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        message = f"The file has more than {MOST_CHARACTERS:,} characters of text. Split it, or use a script."
        raise StepFailed("too_long", message)


def draw_pages(effect: DrawPages, scope: Scope) -> Pictures:
    opening = (
        f"from contextlib import suppress\nfrom pathlib import Path\nSIDE, PAGES = {SIDE}, {effect.pages}"
    )
    script, inputs = opening + DRAW[effect.format] + SAVE, {"file": _path(scope, effect.sha256)}
    with scope.services.sandbox.run(script, inputs, _limits(scope), scope.stopped) as execution:
        names = {page: name for page in effect.pages if (name := f"page-{page}.jpg") in execution.artifacts}
        drawn = (execution.artifacts[name].open("rb") for name in names.values())
        kept = scope.services.keep_for(scope.run, drawn)
    return Pictures(
        by_page={
            page: Artifact(name=name, media_type="image/jpeg", **blob._asdict())
            for (page, name), blob in zip(names.items(), kept, strict=True)
        }
    )


def measure_quotes(effect: MeasureQuotes, scope: Scope) -> Boxes:
    with Bundle(_path(scope, effect.bundle)) as bundle:
        numbers = {spans[0].page for spans in effect.quotes}
        layouts = {page: Layout(bundle.pages(page - 1, 1)[0].text, bundle.words(page)) for page in numbers}
    return Boxes(boxes=[layouts[spans[0].page].box(spans) for spans in effect.quotes])


def _path(scope: Scope, sha256: str) -> Path:
    return scope.services.blobs.path(scope.run.workspace_id, sha256)


def _limits(scope: Scope) -> Limits:
    return Limits(seconds=60, memory_mb=max(Limits().memory_mb, scope.services.settings.script_memory_mb))


HANDLERS: dict[Any, Any] = {ReadDocument: read_document, DrawPages: draw_pages, MeasureQuotes: measure_quotes}
