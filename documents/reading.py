"""Reading one file, from its bytes to its bundle."""

from pathlib import Path

from documents import limits, readers
from documents.content import Content, Unreadable
from documents.describing import describe
from documents.excerpts import clip
from documents.models import Description
from documents.packing import pack
from documents.tables.building import build

UNKNOWN = "unknown"


def read_to(name: str, out: str) -> None:
    """Write the bundle of the file `name` at `out`. A bad file's bundle holds the error."""
    path = Path(name)
    size = path.stat().st_size
    try:
        content = read(path)
        tables = build(content.tables)
        pack(out, describe(content, tables, size), content, tables)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust parser is not an Exception.
        kind = (
            clip(path.suffix.lower().lstrip("."), 20) if path.suffix.lower() in readers.READERS else UNKNOWN
        )
        pack(out, Description(format=kind, size=size, error=explain(error)), Content(kind), [])


def read(path: Path) -> Content:
    size = path.stat().st_size
    if size == 0:
        raise Unreadable("The file is empty. Save or export it again.")
    if size > limits.FILE_BYTES:
        raise Unreadable(f"The file is over the limit of {limits.FILE_BYTES // limits.GIB} GiB. Split it.")
    module = readers.READERS.get(path.suffix.lower())
    content = readers.reader(module)(path) if module else Content(UNKNOWN)
    if len(content.members) > limits.MEMBERS:
        raise Unreadable(f"It holds more files than the limit of {limits.MEMBERS}. Split it.")
    return content


def explain(error: BaseException) -> str:
    if isinstance(error, Unreadable):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "Reading it needs more memory than a run may use. Split it, or save it as Parquet."
    else:
        cause = clip(f"{type(error).__name__}: {error}", 300)
        message = f"The file is corrupt or not what its suffix says ({cause}). Save or export it again."
    return clip(message, 1000).encode(errors="replace").decode()
