"""Streams a multipart upload to drafts on disk, a chunk at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO

import gevent
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge
from werkzeug.sansio import multipart

from datamill.models.files import Rejected
from store.blobs import Blobs, Draft
from store.errors import Invalid
from store.names import clean_name

CHUNK_BYTES = 256 << 10
MAX_FILES = 10_000
MAX_FIELD_BYTES = 1000
FRAMING_BYTES = 16 << 20  # The part headers of the most files that one request may hold.


@dataclass
class Upload:
    accepted: list[tuple[str, Draft]] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes + FRAMING_BYTES:
        raise RequestEntityTooLarge(
            f"An upload may hold {max_bytes >> 20:,} MB. Send fewer files at once, split the file, "
            "or raise DATAMILL_MAX_FILE_MB."
        )


@contextmanager
def received(stream: IO[bytes], boundary: str, blobs: Blobs, max_bytes: int) -> Iterator[Upload]:
    """Drafts that have not been placed when the block ends are deleted."""
    upload = Upload()
    try:
        events = _events(stream, boundary, max_bytes)
        for part in events:
            if isinstance(part, multipart.File):
                _take_file(upload, part, _data(events), blobs, max_bytes)
            elif isinstance(part, multipart.Field):
                _take_field(upload, part, _data(events))
        yield upload
    finally:
        for _, draft in upload.accepted:
            draft.discard()


def _take_file(
    upload: Upload, part: multipart.File, chunks: Iterator[bytes], blobs: Blobs, max_bytes: int
) -> None:
    if part.name != "files":
        raise Invalid(f"Files go in the multipart field `files`, not {part.name!r:.100}.")
    if len(upload.accepted) + len(upload.rejected) == MAX_FILES:
        raise RequestEntityTooLarge(f"An upload may hold {MAX_FILES:,} files. Send the rest in another.")
    try:
        name, draft = clean_name(part.filename), blobs.draft()
        upload.accepted.append((name, draft))
        for chunk in chunks:
            draft.write(chunk)
            if draft.size > max_bytes:
                upload.accepted.pop()[1].discard()
                raise Invalid(f"The file is over the limit of {max_bytes >> 20:,} MB. Split it.")
        draft.close()
    except Invalid as refusal:
        upload.rejected.append(Rejected(name=part.filename[:2000], reason=str(refusal)))


def _take_field(upload: Upload, part: multipart.Field, chunks: Iterator[bytes]) -> None:
    if part.name != "workspace_id":
        raise Invalid(f"The field {part.name!r:.100} is not a file. Send each in `files`, with a filename.")
    value = b""
    for chunk in chunks:
        value = (value + chunk)[:MAX_FIELD_BYTES]
    upload.fields[part.name] = value.decode(errors="replace")


def _data(events: Iterator[multipart.Event]) -> Iterator[bytes]:
    for event in events:
        assert isinstance(event, multipart.Data), "a part's headers are followed by its data"
        yield event.data
        if not event.more_data:
            return


def _events(stream: IO[bytes], boundary: str, max_bytes: int) -> Iterator[multipart.Event]:
    decoder = multipart.MultipartDecoder(boundary.encode(), max_form_memory_size=4 * CHUNK_BYTES)
    size = 0
    while True:
        try:
            event = decoder.next_event()
        except ValueError:
            raise BadRequest("The multipart body is malformed or cut short. Nothing was stored.") from None
        if isinstance(event, multipart.Epilogue):
            return
        if isinstance(event, multipart.NeedData):
            gevent.sleep(0)  # A fast client never makes the socket wait, and other requests need their turn.
            chunk = stream.read(CHUNK_BYTES)
            check_size(size := size + len(chunk), max_bytes)
            decoder.receive_data(chunk or None)
        else:
            yield event
