"""A table's title and notes."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from documents.content import Grid
from documents.tables.found import Found
from documents.tables.labels import reads_as_note
from documents.tables.layout import Line, Region

PERIOD = re.compile(r"(?i)year|\b(yr|fy)\b|date|day|period|jahr|datum|année|año|fecha")


def attach(table: Found, grid: Grid, region: Region, inside: list[Line]) -> None:
    """The first and the nearest of the lone lines above a table are its title; the rest are notes."""
    title = [line for line in region.above if len(line) == 1 and not reads_as_note(line[0])]
    title = title[:1] + title[1:][-1:]
    table.title = ": ".join(filter(None, [grid.title, *(line[0] for line in title)])) or None
    table.notes = [*(line for line in region.above if line not in title), *inside, *region.below]
    table.name, table.page = grid.name, grid.page


def free_corner(earlier: Found, table: Found) -> None:
    """Among titled tables of one layout, a title that was typed over the name of the column of years."""
    name, corner = earlier.names[0], table.names[0]
    if table.title or not earlier.title or len(table.names) < 3 or table.names[1:] != earlier.names[1:]:
        return
    ours, theirs = table.data[0], earlier.data[0]
    if not PERIOD.search(name) or PERIOD.search(corner) or " " not in corner:
        return
    if ours.type == theirs.type != pa.string() and pc.all(pc.is_in(ours, theirs.unique())).as_py():
        table.title, table.names[0] = corner, name  # Its totals share the list of names.
        table.oddities.append(f"Its title stands in the header; the name {name!r} is from the table above.")
