"""Bounds on input, set well above real use. docs/inputs.md states them."""

# Characters in one cell, prompt or reply.
MAX_CELL = 5_000_000
# Characters in one line of a table, or in one JSON record.
MAX_RECORD = 32_000_000
# Parsed values take far more memory than their text, so their number is bounded too.
MAX_JSON_VALUES = 1_000_000
MAX_DEPTH = 100
MAX_COLUMNS = 16_384
# Filled rows among which the header is looked for.
HEADER_ROWS = 50

# A compressed file may unpack to FREE_EXPANSION bytes, or to MAX_EXPANSION times its size.
FREE_EXPANSION = 32_000_000
MAX_EXPANSION = 400
# A workbook's shared strings are held in memory while its rows stream.
MAX_WORKBOOK_PART = 256_000_000
MAX_SHEET_ROWS = 1_048_576


def expands_too_far(packed: int, unpacked: int) -> bool:
    return unpacked > max(FREE_EXPANSION, packed * MAX_EXPANSION)
