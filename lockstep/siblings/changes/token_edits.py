"""The tokens that an edit replaces inside one statement, and where they are in a sibling's."""

from collections.abc import Sequence
from typing import NamedTuple

from lockstep.siblings.align.sequences import equal_pairs, gaps


class TokenEdit(NamedTuple):
    """Positions among a statement's tokens: `old` before the edit, `new` after it."""

    old: range
    new: range


def token_edits(old: Sequence[str], new: Sequence[str]) -> list[TokenEdit]:
    return [TokenEdit(*gap) for gap in gaps(equal_pairs(old, new), len(old), len(new))]


class Projection:
    """Carries positions from one statement over to a similar one."""

    def __init__(self, ours: Sequence[str], theirs: Sequence[str]) -> None:
        pairs = equal_pairs(ours, theirs)
        self.pairs = dict(pairs)
        self._ours = ours
        alone = (
            gap for gap in gaps(pairs, len(ours), len(theirs)) if len(gap[0]) == len(gap[1]) == 1
        )
        self.facing = {a.start: b.start for a, b in alone}
        """Single tokens that differ, between tokens that do not."""
        # A number that each has tuned for itself still marks the same place.
        tuned = {i: j for i, j in self.facing.items() if ours[i].isdigit() and theirs[j].isdigit()}
        self._bounded = {-1: -1, **self.pairs, **tuned, len(ours): len(theirs)}

    def land(self, span: range) -> range | None:
        """The same tokens, or the same gap, in the other statement; `None` if it lacks them."""
        if span:
            found = [self.pairs.get(position, -2) for position in span]
            landed = range(found[0], found[0] + len(span))
            return landed if found[0] >= 0 and found == list(landed) else None
        left, right = self._bounded.get(span.start - 1), self._bounded.get(span.start)
        if left is not None and right is not None and right > left + 1:
            # The sibling has tokens of its own just here. Stay with the side that is no bracket.
            ends_list = self._ours[span.start : span.start + 1] in ([")"], (")",))
            left = None if ends_list else left
        if left is not None:
            return range(left + 1, left + 1)
        return None if right is None else range(right, right)

    def is_certain(self, span: range) -> bool:
        """Whether the statements agree on both sides of `span` too."""
        left, right = self._bounded.get(span.start - 1), self._bounded.get(span.stop)
        return left is not None and right is not None and right - left == len(span) + 1
