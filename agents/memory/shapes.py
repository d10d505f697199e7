"""When a remembered script was written for files like these."""

import hashlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from agents.retrieval.groups import layout
from documents.models import Description

MOST_NAMES = 300  # Among more, nearly any fact would seem to name one.


def shape_of(description: Description) -> str:
    """Equal for tables that the retriever would describe together, and for documents of one format."""
    form = layout(description) if description.shape else description.format
    return hashlib.sha256(repr(form).encode()).hexdigest()[:16]


def names_in(files: Mapping[str, Description]) -> list[str]:
    """The names of files and columns, which a fact may be about although the question never says them."""
    tables = [table for description in files.values() for table in description.tables]
    columns = {column.name for table in tables for column in table.columns}
    stems = {PurePosixPath(name).stem for name in files}
    return next((sorted(names) for names in (columns | stems, columns) if len(names) <= MOST_NAMES), [])
