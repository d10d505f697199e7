"""Describing files of one shape once: one of them in full, then what holds for all and what differs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from agents.retrieval.blocks import block, cost, listing, shortened
from agents.retrieval.comparing import differences, together
from agents.retrieval.manuals import Manuals
from agents.retrieval.source import Source
from documents.excerpts import clip
from documents.models import Description

FEW_FILES = 4
FEW_TOKENS = 1500  # A few files that cost no more than this together are shown each.
FOLDERS = 5


def grouped(sources: Sequence[Source], manuals: Manuals) -> list[list[Source]]:
    """Lists of files to describe together, most of them of one file, in the order of their first members."""
    shapes: dict[object, list[Source]] = {}
    for source in sources:
        description = source.description
        # A dictionary is there to be read, so only its copies can stand for one another.
        terms = [description.tables[index].model_dump_json() for index in manuals.dictionaries(source)]
        alone = description.error or not description.shape or len(terms) == description.table_count
        shapes.setdefault(source.name if alone else (layout(description), *terms), []).append(source)
    groups = [members for members in shapes.values() if _worth_grouping(members)]
    group_of = {member.name: members for members in groups for member in members}
    every = (group_of.get(source.name, [source]) for source in sources)
    return [members for source, members in zip(sources, every, strict=True) if members[0] is source]


def layout(description: Description) -> object:
    """Types are left out, since one empty column must not part a file from the rest of its series."""
    tables = description.tables
    if len(tables) < description.table_count or any(table.other_columns for table in tables):
        return description.shape
    return tuple((table.selector, *(column.name for column in table.columns)) for table in tables)


def _worth_grouping(members: Sequence[Source]) -> bool:
    if len(members) == 1 or len(members) > FEW_FILES:
        return len(members) > 1
    if len({tuple(table.title for table in member.description.tables) for member in members}) > 1:
        return False  # A few files with their own titles may share their columns by chance.
    return sum(cost(member.description.render(member.name)) for member in members) > FEW_TOKENS


def group_block(members: Sequence[Source], example: str, tokens: int | None = None) -> str:
    """`example` describes the first member. Within `tokens`, the last members go unnamed."""
    opening = [
        f"One of {len(members)} files with the same tables and columns, each loaded by its own name. "
        "This file alone:",
        example,
        f"All {len(members)} files together:",
        *together(members),
        *differences(members),
        "The files, with their row counts:",
    ]

    def write(count: int) -> str:
        return block(members[0].name, "\n".join([*opening, *_roster(members, count)]))

    return write(len(members)) if tokens is None else shortened(write, len(members), tokens)


def _roster(members: Sequence[Source], count: int) -> Iterator[str]:
    """Files of one shape can hold different things, which then only their titles tell."""
    by_title: dict[str, dict[str, str]] = {}
    for member in members[:count]:
        tables = member.description.tables
        title = clip(" / ".join(table.title for table in tables if table.title), 200)
        by_title.setdefault(title, {})[member.name] = f" ({'+'.join(str(table.rows) for table in tables)})"
    for title, rows in by_title.items():
        lead = f"titled {title!r}: " if title else ""
        yield f"- {lead}{listing(list(rows), len(rows), rows.__getitem__)}"
    if count < len(members):
        folders = Counter(member.name.rpartition("/")[0] for member in members[count:])
        places = ", ".join(repr(f"{folder or '.'}/") for folder, _ in folders.most_common(FOLDERS))
        yield f"- … and {len(members) - count} more, under {places}{', …' * (len(folders) > FOLDERS)}"
