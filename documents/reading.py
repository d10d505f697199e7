"""Reading one file, from its bytes to its bundle."""

from collections.abc import Iterator
from contextlib import contextmanager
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
        with explained():
            content = read(path)
            tables = build(content.tables)
            pack(out, describe(content, tables, size), content, tables)
    except Unreadable as refusal:
        kind = path.suffix.lower()[1:] if path.suffix.lower() in readers.READERS else UNKNOWN
        error = clip(str(refusal), 1000).encode(errors="replace").decode()
        pack(out, Description(format=kind, size=size, error=error), Content(kind), [])


def read(path: Path) -> Content:
    size = path.stat().st_size
    if size == 0:
        raise Unreadable("The file is empty. Save or export it again.")
    limits.check_size(size, limits.FILE_BYTES, "a file")
    module = readers.module_for(path)
    content = readers.reader(module)(path) if module else Content(UNKNOWN)
    limits.check_count(len(content.members), limits.MEMBERS, "files in it")
    return content


@contextmanager
def explained() -> Iterator[None]:
    """Turn whatever a parser raises into a refusal."""
    try:
        yield
    except (Unreadable, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError as error:
        raise Unreadable("Reading it needs more memory than a run may use. Split it.") from error
    except RecursionError as error:
        raise Unreadable(
            f"It is nested deeper than the limit of {limits.NESTING} levels. Flatten it."
        ) from error
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        raise Unreadable(f"It is not all {error.encoding} text: see {near!r}. Save it as UTF-8.") from error
    except BaseException as error:  # A panic in a Rust parser is not an Exception.
        cause = clip(f"{type(error).__name__}: {error}", 300)
        raise Unreadable(
            f"It is corrupt or not what its suffix says ({cause}). Save or export it again."
        ) from error
