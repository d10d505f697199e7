"""JSON and JSON Lines. Each is often saved under the other's suffix."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from documents import limits
from documents.content import Content, Records, Unreadable
from documents.readers import encoding, records, trees


def read(path: Path) -> Content:
    with path.open("rb") as file:
        codec = encoding.detect(file)
    if _is_lines(path, codec):
        return Content("jsonl", tables=[Records(records.table(map(trees.as_record, _lines(path, codec))))])
    limits.check_size(path.stat().st_size, limits.TREE_BYTES, "JSON that is not JSON Lines")
    return Content("json", tables=trees.tables(_parse(path.read_text(codec), 1)))


def _is_lines(path: Path, codec: str) -> bool:
    """Whether the first line is a whole value, and more follow or the suffix says that they could."""
    with path.open(encoding=codec) as text:
        lines = (line for line in iter(lambda: text.readline(limits.TREE_BYTES), "") if line.strip())
        opening, more = next(lines, ""), next(lines, None)
    if not more and (path.suffix.lower() not in (".jsonl", ".ndjson") or opening.startswith("[")):
        return False
    try:
        json.loads(opening)
    except json.JSONDecodeError:
        return False
    return True


def _lines(path: Path, codec: str) -> Iterator[Any]:
    with path.open(encoding=codec) as text:
        for number, line in enumerate(text, 1):
            if line.strip():
                yield _parse(line, number)


def _parse(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line += min(error.lineno - 1, text.rstrip().count("\n"))
        near = text[max(error.pos - 30, 0) : error.pos + 30].strip()
        raise Unreadable(
            f"It is not valid JSON on line {line}: {error.msg}, near {near!r}. Correct it."
        ) from error
