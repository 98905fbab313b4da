"""The lines that a change replaced in one file."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from lockstep.siblings.align.sequences import Pairs, equal_pairs, gaps
from lockstep.siblings.search.lines import lines_of, sizes_of

_MAX_SHIFTED = 2
_BLOCK_START = re.compile(r"[A-Za-z_@]|\s*def ")


class EditedFile:
    def __init__(self, path: str, before: str, after: str) -> None:
        self.path, self.before, self.after = path, before, after
        self.old, self.new = lines_of(before, path), lines_of(after, path)
        kept = equal_pairs(self.old.keys, self.new.keys)
        shifted = self._shifted(kept)
        kept = [pair for pair in kept if pair not in shifted]
        lengths = len(self.old.keys), len(self.new.keys)
        self.hunks = [Hunk(self, old, new) for old, new in gaps(kept, *lengths)]

    @cached_property
    def sizes(self) -> tuple[list[int], list[int]]:
        return sizes_of(self.before, self.path)

    @cached_property
    def block_starts(self) -> list[int]:
        """The old lines that start a function or something else at the top level, by position."""
        lines = self.before.split("\n")
        return [at for at, n in enumerate(self.old.numbers) if _BLOCK_START.match(lines[n - 1])]

    def line_now(self, position: int) -> int:
        """The line that stands where one of the old lines stood."""
        earlier = (h for h in self.hunks if h.old.stop <= position and h.old.start < position)
        now = position + sum(len(hunk.new) - len(hunk.old) for hunk in earlier)
        return self.new.numbers[min(now, len(self.new.numbers) - 1)] if self.new.numbers else 1

    def _shifted(self, kept: Pairs) -> set[tuple[int, int]]:
        """Lines that left their block or joined one. Longer runs are a reformat, or a new guard."""
        before, after = self.before.split("\n"), self.after.split("\n")

        def has_moved(pair: tuple[int, int]) -> bool:
            old, new = before[self.old.numbers[pair[0]] - 1], after[self.new.numbers[pair[1]] - 1]
            return old != new and old.lstrip() == new.lstrip()

        runs = (list(run) for moved, run in groupby(kept, has_moved) if moved)
        return {pair for run in runs if len(run) <= _MAX_SHIFTED for pair in run}


class Hunk(NamedTuple):
    """Positions among the file's `Lines`, before the change and after."""

    file: EditedFile
    old: range
    new: range

    @property
    def block(self) -> range:
        """The old lines of the function that it is in, less the first, which names it."""
        starts = self.file.block_starts
        following = bisect_left(starts, self.old.stop)
        above = starts[following - 1] if following else -1
        return range(
            above + 1, starts[following] if starts[following:] else len(self.file.old.keys)
        )

    @property
    def removed(self) -> Sequence[int]:
        return self.file.old.keys[self.old.start : self.old.stop]

    @property
    def added(self) -> Sequence[int]:
        return self.file.new.keys[self.new.start : self.new.stop]
