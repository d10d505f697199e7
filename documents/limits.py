"""What is refused, and how much a description may hold."""

GIB = 1 << 30
MIB = 1 << 20

FILE_BYTES = 2 * GIB
TREE_BYTES = 256 * MIB  # JSON and XML, which are parsed whole.
WORKBOOK_BYTES = 2 * GIB  # Once unpacked.
SHEET_CELLS = 50_000_000
COLUMNS = 20_000
TABLES = 10_000
NESTING = 100
MEMBERS = 10_000

DESCRIBED_TABLES = 60
DESCRIBED_COLUMNS = 400  # In a whole file.
