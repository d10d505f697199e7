"""Effects on a run's files: describing them, and running a script over them."""

import io
import mimetypes
from functools import partial
from pathlib import Path
from uuid import UUID

from agents.effects import DescribeFiles, RunScript, StepFailed, Survey
from agents.recipes.running import Binding, BindRecipe, bind
from agents.retrieval.selection import Embed, Source, select
from datamill.models.results import Artifact, ScriptResult
from documents.models import VERSION, Description
from sandbox.models import Limits
from store import files
from store.errors import Invalid
from store.files import Content
from store.names import READINGS_FOLDER, check_fit_together
from store.readings import Key, Shelf
from workers.effects.scope import Scope
from workers.reading import Reader
from workers.unpacking import unpack

MOST_WARNINGS = 20
MOST_UNKNOWN = 10
MEDIA_TYPES = mimetypes.MimeTypes()  # Python's own list, so that every host gives the same answer.


def sources_in(scope: Scope) -> list[Source]:
    services, workspace_id = scope.services, scope.run.workspace_id
    read = Reader(services, workspace_id, scope.stopped).read(files_in(scope, scope.run.files_of))
    paths = services.blobs.paths(workspace_id, (each.bundle for each in read.values() if each.bundle))
    return [
        Source(content.name, Description(**description), paths.get(bundle or ""))
        for content, (description, bundle) in read.items()
    ]


def embedding_for(scope: Scope) -> Embed:
    return partial(scope.services.embedder.embed, folder=scope.services.blobs.cache(scope.run.workspace_id))


def describe_files(effect: DescribeFiles, scope: Scope) -> Survey:
    services, sources = scope.services, sources_in(scope)
    unread = [f"{source.name}: {source.description.error}" for source in sources if source.description.error]
    if sources and len(unread) == len(sources):
        raise StepFailed("unreadable_files", f"None of the files could be read. {' '.join(unread[:3])}")
    tokens = int(services.settings.context_tokens * effect.share)
    selection = select(effect.question, sources, tokens, embedding_for(scope))
    (context,) = services.keep_for(scope.run, [io.BytesIO(selection.text.encode(errors="replace"))])
    unknown = {
        each.name for each in sources if each.description.format == "unknown" and not each.description.error
    }
    return Survey(
        context=context.sha256,
        shown=len(selection.shown),
        total=len(sources),
        method=selection.method,
        warnings=unread[:MOST_WARNINGS],
        unknown=[name for name in selection.shown if name in unknown][:MOST_UNKNOWN],
    )


def bind_recipe(effect: BindRecipe, scope: Scope) -> Binding:
    return bind(effect, {source.name: source.description for source in sources_in(scope)})


def run_script(effect: RunScript, scope: Scope, files_of: UUID | None = None) -> ScriptResult:
    settings = scope.services.settings
    limits = Limits(
        seconds=settings.script_seconds,
        memory_mb=settings.script_memory_mb,
        output_bytes=settings.script_output_bytes,
        disk_mb=settings.script_disk_mb,
    )
    contents = files_in(scope, files_of or scope.run.files_of)
    if effect.names is not None:
        by_name = {content.name: content for content in contents}
        contents = [by_name[own]._replace(name=seen) for seen, own in effect.names.items()]
    inputs = _inputs(scope, contents)
    with scope.services.sandbox.run(effect.code, inputs, limits, scope.stopped) as execution:
        kept = scope.services.keep_for(scope.run, (path.open("rb") for path in execution.artifacts.values()))
    artifacts = [
        Artifact(name=name, media_type=_media_type(name), **blob._asdict())
        for name, blob in zip(execution.artifacts, kept, strict=True)
    ]
    return ScriptResult(
        **execution.model_dump(include={"stdout", "stderr", "error", "limit"}),
        declared=execution.result and dict(execution.result),
        files_read=sorted({name.removeprefix(f"{READINGS_FOLDER}/") for name in execution.files_read}),
        artifacts=artifacts,
    )


def _media_type(name: str) -> str:
    media_type, compression = MEDIA_TYPES.guess_type(f"/{name}")
    return media_type if media_type and not compression else "application/octet-stream"


def files_in(scope: Scope, files_of: UUID) -> list[Content]:
    """The run's files, and the members of its archives."""
    contents = scope.services.database.call(files.files_of_run, files_of)
    try:
        if members := unpack(Reader(scope.services, scope.run.workspace_id, scope.stopped), contents):
            contents = sorted({*contents, *members})
            check_fit_together([content.name for content in contents])
    except Invalid as invalid:
        raise StepFailed("bad_archive", str(invalid)) from None
    return contents


def _inputs(scope: Scope, contents: list[Content]) -> dict[str, Path]:
    """Each file, and its reading where there is one, so that `load_table` need not parse it again."""
    workspace_id, keys = scope.run.workspace_id, {content.name: Key.of(content) for content in contents}
    bundles = (
        scope.services.database.call(Shelf(workspace_id, VERSION).bundles, keys.values()) if keys else {}
    )
    hashes = {name: key.sha256 for name, key in keys.items()}
    hashes |= {f"{READINGS_FOLDER}/{name}": bundles[key] for name, key in keys.items() if key in bundles}
    paths = scope.services.blobs.paths(workspace_id, hashes.values())
    return {name: paths[sha256] for name, sha256 in hashes.items()}
