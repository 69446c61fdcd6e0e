"""How large a matrix may be. Each limit is checked before the work that it bounds."""

FILE_BYTES = 4 * 2**20
DEPTH = 32
# With every alias written out.
VALUES = 1_000_000
CHARACTERS = 32_000_000
# With every list multiplied, and before `exclude`, which has as many again. No list may be longer.
CELLS = 25_000
# In one of a cell's lists, the defaults' items included.
ITEMS = 500
