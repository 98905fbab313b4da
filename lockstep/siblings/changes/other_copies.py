"""What a verdict is told of an edit's copies. A search needs this before it has any to judge."""

from typing import NamedTuple


class Resemblance(NamedTuple):
    """What is known of an edit's other copies."""

    score: float
    """Above 0, a copy that was found by search was likely meant. A family's member always is."""
    edited: int = 0
    """How many got the edit in this change, besides the source."""
    lacking: int = 1
    """How many did not, this one included."""
    is_distinctive: bool = False
    """Few other places have the edited lines, or are as close in the lines around them."""
