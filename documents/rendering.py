from documents.models import Description


def render(description: Description, name: str) -> str:
    lines = [f"{name} ({description.format})", description.error or description.opening]
    for table in description.tables:
        lines.append(f"load_table({name!r}, {table.selector!r}): {table.rows} rows")
        lines += [f"- {column.name!r} {column.type}" for column in table.columns]
    return "\n".join(filter(None, lines))
