"""What is worked out about a translation, for the next source that starts with the same headers."""

from collections.abc import Set
from typing import Any


class Memo:
    """An answer depends on the text up to the end of its function, and on `looked_up`."""

    def __init__(self) -> None:
        self.arms: dict[int, list[Any]] = {}
        self.values: dict[tuple[Any, ...], Any] = {}
        """Each key is, or starts with, the offset that it is about."""
        self.looked_up: set[str] = set()
        """The names of the functions and classes that were searched for in the whole text."""

    def before(self, end: int, defined_later: Set[str]) -> "Memo":
        """What still holds if the text from `end` on is another."""
        kept = Memo()
        kept.arms = {at: arms for at, arms in self.arms.items() if at < end}
        if self.looked_up.isdisjoint(defined_later):
            kept.looked_up = set(self.looked_up)
            kept.values = {key: known for key, known in self.values.items() if key[0] < end}
        return kept
