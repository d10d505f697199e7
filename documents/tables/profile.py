from documents.models import Column, Table
from documents.tables.found import Found


def profile(found: Found, selector: str | int, detailed: int) -> Table:
    columns = [Column(name=field.name, type=str(field.type)) for field in found.data.schema]
    return Table(
        selector=selector, rows=len(found.data), column_count=len(columns), columns=columns[:detailed]
    )
