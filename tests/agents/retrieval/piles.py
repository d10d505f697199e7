"""Descriptions that need no file behind them."""

from agents.retrieval.selection import Source
from documents.models import Column, Description, Table


def described(name, *headers, title=None):
    columns = [
        Column(name=header, type="int", minimum="1", maximum="90", samples=["1"]) for header in headers
    ]
    table = Table(selector=0, title=title, rows=90, column_count=len(columns), columns=columns)
    return Source(name, Description(format="csv", table_count=1, tables=[table], shape=repr(headers)), None)


def pile(count):
    return [described(f"export_{n}.csv", f"gauge{n}", f"reading{n}", "site") for n in range(count)]


def never(texts):
    raise AssertionError(f"{texts} were embedded.")
