"""What is refused, and how much a description may hold."""

GIB = 1 << 30
MIB = 1 << 20

FILE_BYTES = 2 * GIB
TEXT_BYTES = 512 * MIB
TREE_BYTES = 256 * MIB  # JSON and XML, which are parsed whole.
WORKBOOK_BYTES = 2 * GIB  # Once unpacked.
CELLS = 500_000_000
SHEET_CELLS = 40_000_000
COLUMNS = 20_000
TABLES = 10_000
NESTING = 100
MEMBERS = 10_000

DESCRIBED_TABLES = 60
DESCRIBED_COLUMNS = 400  # In a whole file.


class Unreadable(ValueError):
    """A refusal. The message gives the cause and the next step, and never the file's name."""


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Unreadable(
            f"At {size // MIB:,} MiB it is over the limit of {limit // MIB:,} MiB for {what}. Split it."
        )


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Unreadable(f"It has more {what} than the limit of {limit:,}. Split it.")
