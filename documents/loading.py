"""`load_table` and `load_text`, which scripts call."""

import os
from pathlib import Path

import pandas as pd

from documents import reading
from documents.bundle import Bundle
from documents.tables.building import build


def load_table(name: str | os.PathLike[str], table: str | int | None = None) -> pd.DataFrame:
    cached = Path(".readings") / name
    if not Path(name).is_absolute() and cached.exists():
        with Bundle(cached) as bundle:
            data = bundle.arrow("data", int(table or 0))
    else:
        data = build(reading.read(Path(name)).tables)[int(table or 0)].data
    assert data is not None
    frame: pd.DataFrame = data.to_pandas()
    return frame


def load_text(name: str | os.PathLike[str], page: int | None = None) -> str:
    return "".join(each.text for each in reading.read(Path(name)).pages if page in (None, each.number))
