"""A few rows of an untrusted Arrow stream, as JSON values, at a bounded cost and without pandas."""

import struct
from datetime import UTC
from typing import cast

import pyarrow as pa
from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from documents import limits

WINDOW_BYTES = 64 * limits.MIB
# Positions of fields in Arrow's Message.fbs: Message.header and RecordBatch.compression.
HEADER, COMPRESSION = 2, 3


def columns(stream: pa.Buffer) -> list[str]:
    return list(pa.ipc.read_schema(pa.ipc.read_message(stream)).names)


def rows(stream: pa.Buffer, offset: int, limit: int) -> list[list[JsonValue]]:
    messages = pa.ipc.MessageReader.open_stream(stream)
    schema = pa.ipc.read_schema(messages.read_next_message())
    found: list[tuple[object, ...]] = []
    size = 0
    for message in messages:
        if len(found) >= limit:
            break
        if message.metadata_version != pa.MetadataVersion.V5 or _is_compressed(message.metadata):
            raise ValueError("a table is compressed, and could unpack to any size")
        batch = pa.ipc.read_record_batch(message, schema)
        if offset < len(batch):
            batch.validate(full=True)
            window = batch.slice(offset, limit - len(found))
            size += window.nbytes
            if size > WINDOW_BYTES:
                raise ValueError("these rows are too large to show; ask for fewer")
            found += zip(*map(_values, window.columns), strict=True)
        offset = max(offset - len(batch), 0)
    plain = to_jsonable_python(found, inf_nan_mode="null", bytes_mode="hex", fallback=str)
    return cast(list[list[JsonValue]], plain)


def _is_compressed(metadata: pa.Buffer) -> bool:
    """pyarrow unpacks a batch without asking and has no way to tell first, so this reads the flatbuffer."""
    header = _field(metadata, struct.unpack_from("<I", metadata)[0], HEADER)
    return bool(_field(metadata, header + struct.unpack_from("<I", metadata, header)[0], COMPRESSION))


def _field(data: pa.Buffer, table: int, index: int) -> int:
    """Where a field of a flatbuffer table lies, or 0 if it is absent."""
    directory = table - struct.unpack_from("<i", data, table)[0]
    entry = 4 + 2 * index
    listed = entry < struct.unpack_from("<H", data, directory)[0]
    place: int = struct.unpack_from("<H", data, directory + entry)[0] if listed else 0
    return place and table + place


def _values(column: pa.Array) -> list[object]:
    """Arrow would import pandas to convert nanoseconds or time zones."""
    kind = column.type
    if pa.types.is_timestamp(kind):
        moments = column.cast(pa.timestamp("us"), safe=False).to_pylist()
        return [moment.replace(tzinfo=UTC) if moment and kind.tz else moment for moment in moments]
    return list((column.cast(pa.string()) if getattr(kind, "unit", None) == "ns" else column).to_pylist())
