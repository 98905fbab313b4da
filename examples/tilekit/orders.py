"""The orders in which a persistent kernel may visit the tiles of its output."""

ORDER_ROWS = 0
ORDER_GROUPED = 1  # Down a few rows before moving right, so that their inputs stay in L2.
