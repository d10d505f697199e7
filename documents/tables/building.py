import contextlib

import pyarrow as pa

from documents.content import Grid, Records
from documents.tables.found import Found


def build(sources: list[Grid | Records]) -> list[Found]:
    found = []
    for source in sources:
        if isinstance(source, Records):
            found.append(Found(source.table, source.name))
            continue
        columns = {}
        for cells in source.columns:
            values = cells[1:]
            for kind in (pa.int64(), pa.float64()):
                with contextlib.suppress(pa.ArrowInvalid):
                    values = values.cast(kind)
                    break
            columns[cells[0].as_py()] = values
        found.append(Found(pa.table(columns), source.name, source.title, source.page))
    return found
