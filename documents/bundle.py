"""Reading a bundle: the one file in which the sandbox hands over all that it read from another.

It is an uncompressed zip. `description`, `catalog`, `pages/N` and `words/N` are JSON; `data/I` and the
other parts of table I are Arrow streams; `members/I` are bytes. A parser that a file has taken over could
have written it, so every read is bounded and validated.
"""

import os
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self, cast

from pydantic import JsonValue, TypeAdapter

from documents import limits
from documents.models import Description, Model, Page, Word

if TYPE_CHECKING:
    import pyarrow as pa


class Entry(Model):
    """One line of the catalog, which lists every table, described or not."""

    selector: str | int
    title: str | None
    page: int | None
    rows: int


CATALOG = TypeAdapter(list[Entry])
WORDS = TypeAdapter(list[Word])
LOCAL_HEADER = struct.Struct("<26xHH")  # Ends with the lengths of the name and of the extra field.
JSON_BYTES = 32 * limits.MIB


class BadBundle(ValueError):
    """The bundle is damaged, or holds more than a reader writes."""


class Bundle:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        with _checked():
            self._archive = zipfile.ZipFile(self._path)
            try:
                self.description = self._described()
            except BaseException:
                self._archive.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._archive.close()

    def pages(self, start: int = 0, count: int | None = None) -> list[Page]:
        """`count` pages, after skipping `start` of them."""
        numbers = range(1, self.description.pages + 1)[max(start, 0) :][:count]
        with _checked():
            return [Page.model_validate_json(self._json(f"pages/{number}")) for number in numbers]

    def words(self, page_number: int) -> list[Word]:
        """Empty for a page that has no boxes."""
        name = f"words/{page_number}"
        with _checked():
            return WORDS.validate_json(self._json(name)) if name in self._archive.NameToInfo else []

    def catalog(self) -> list[Entry]:
        with _checked():
            return CATALOG.validate_json(self._json("catalog"))

    def columns(self, table_index: int) -> list[str]:
        from documents import windows

        with _checked():
            return windows.columns(self._mapped(f"data/{table_index}"))

    def rows(self, table_index: int, offset: int, limit: int) -> list[list[JsonValue]]:
        """Dates come as ISO text, and a missing value or NaN as None."""
        if not 0 <= table_index < self.description.table_count:
            raise IndexError(f"There is no table {table_index}: the file has {self.description.table_count}.")
        from documents import windows

        with _checked():
            return windows.rows(self._mapped(f"data/{table_index}"), max(offset, 0), max(limit, 0))

    def arrow(self, part: str, table_index: int) -> "pa.Table | None":
        """A memory-mapped table. It is not validated, so it is only for use inside the sandbox."""
        import pyarrow as pa

        name = f"{part}/{table_index}"
        return pa.ipc.open_stream(self._mapped(name)).read_all() if name in self._archive.NameToInfo else None

    def open_member(self, name: str) -> BinaryIO:
        if name not in self.description.members:
            raise KeyError(f"The file has no member {name!r}.")
        with _checked():
            info = self._stored(f"members/{self.description.members.index(name)}")
            return cast(BinaryIO, self._archive.open(info))

    def _described(self) -> Description:
        entries = self._archive.infolist()
        if sum(info.file_size for info in entries) > self._path.stat().st_size:
            raise ValueError("its entries overlap or are compressed")
        description = Description.model_validate_json(self._json("description"))
        if max(description.pages, description.table_count, len(description.members)) > len(entries):
            raise ValueError("it describes more than it holds")
        return description

    def _stored(self, name: str) -> zipfile.ZipInfo:
        info = self._archive.getinfo(name)
        if info.compress_type != zipfile.ZIP_STORED:
            raise ValueError(f"{name} is compressed")
        return info

    def _mapped(self, name: str) -> "pa.Buffer":
        import pyarrow as pa

        info = self._stored(name)
        with pa.memory_map(str(self._path)) as mapped:
            lengths = LOCAL_HEADER.unpack(mapped.read_at(LOCAL_HEADER.size, info.header_offset))
            mapped.seek(info.header_offset + LOCAL_HEADER.size + sum(lengths))
            return mapped.read_buffer(info.file_size)

    def _json(self, name: str) -> bytes:
        info = self._stored(name)
        if info.file_size > JSON_BYTES:
            raise ValueError(f"{name} is too large")
        return self._archive.read(info)


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        raise BadBundle(f"The file's reading cannot be used: {str(error)[:300]}") from error
