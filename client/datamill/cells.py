"""Values on their way into a CSV file."""


def inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula. Numbers, negative ones too, are left alone."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
