"""CSV and TSV."""

import csv
import io
from pathlib import Path

from documents.content import Content, Grid
from documents.readers.text import decode


def read(path: Path) -> Content:
    text = io.StringIO(decode(path.read_bytes()), newline="")
    rows = list(csv.reader(text, delimiter="\t" if path.suffix == ".tsv" else ","))
    return Content("csv", tables=[Grid.from_rows(rows)])
