"""Pictures of a file's pages, drawn in the sandbox: for a model, or for a person who is waiting."""

from collections.abc import Callable, Sequence
from uuid import UUID

from sandbox.models import Limits
from store.blobs import Blob
from workers.services import Services

LAID_OUT = ("pdf", "image")


def limits(services: Services) -> Limits:
    return Limits(seconds=60, memory_mb=max(Limits().memory_mb, services.settings.script_memory_mb))


def draw(
    services: Services,
    workspace_id: UUID,
    sha256: str,
    format: str,
    pages: Sequence[int],
    stopped: Callable[[], bool] = lambda: False,
) -> dict[int, Blob]:
    script = "from pathlib import Path\nfrom documents.drawing import save_pages\n"
    script += f"save_pages(Path('file'), {format!r}, {list(pages)})"
    inputs = {"file": services.blobs.path(workspace_id, sha256)}
    with services.sandbox.run(script, inputs, limits(services), stopped) as execution:
        drawn = {page: path for page in pages if (path := execution.artifacts.get(f"page-{page}.jpg"))}
        kept = services.keep(workspace_id, (path.open("rb") for path in drawn.values()))
    return dict(zip(drawn, kept, strict=True))


def draw_for_viewer(services: Services, workspace_id: str, sha256: str, format: str, page: int) -> None:
    """Nothing refers to the picture, so it is collected once the hint to it has expired."""
    blob = draw(services, UUID(workspace_id), sha256, format, [page]).get(page)
    services.broker.offer_picture(UUID(workspace_id), sha256, page, blob.sha256 if blob else "")
