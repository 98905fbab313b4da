"""From offsets to lines."""

from itertools import accumulate


def line_starts(text: str) -> list[int]:
    """The offset of each line. `bisect_right` on it gives the number of an offset's line."""
    return [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])]
