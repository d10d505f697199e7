"""Imported by the fork server, so that no script or reader waits for an import. It starts no thread."""

import pyarrow.acero

from documents import loading, readers
from documents.content import Grid
from documents.readers.encoding import decode
from documents.tables.building import build

__all__ = ["loading", "pyarrow"]

for module in sorted({*readers.READERS.values(), "xml_workbook"}):
    readers.reader(module)

# First use loads the encoding models and compiles the patterns; every fork inherits them.
decode("Genève".encode("cp1252"))
build(
    [Grid.from_rows([["name", "day", "sum"], ["a", "31 Jan 2024", "$1,200.50"], ["Total", "", "$1,200.50"]])]
)
