"""The lines that a change replaced in one file."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count, groupby
from operator import ne
from typing import NamedTuple

from lockstep.siblings.align.sequences import equal_pairs, gaps
from lockstep.siblings.search.lines import SHAPE_LINES, Lines, lines_of, sizes_of
from lockstep.source.lexer import distinct_names

_MAX_SHIFTED = 2
_BLOCK_START = re.compile(r"[A-Za-z_@]|\s*def ")


class EditedFile:
    def __init__(
        self, path: str, before: str, after: str, read: Callable[[str, str], Lines] = lines_of
    ) -> None:
        self.path, self.before, self.after = path, before, after
        self.old, self.new = read(before, path), read(after, path)
        self.hunks = [Hunk(self, old, new) for old, new in self._replaced()]

    def sizes(self, positions: range) -> tuple[list[int], list[int]]:
        """`sizes_of` some of the old lines."""
        numbers = self.old.numbers[positions.start : positions.stop + SHAPE_LINES - 1]
        return sizes_of("".join(f"{self._old_text[n - 1]}\n" for n in numbers), self.path)

    @cached_property
    def names(self) -> frozenset[str]:
        """Before the change or after, in comments and strings too."""
        return distinct_names(f"{self.before} {self.after}")

    @cached_property
    def _old_text(self) -> list[str]:
        return self.before.split("\n")

    @cached_property
    def block_starts(self) -> list[int]:
        """The old lines that start a function or something else at the top level, by position."""
        lines = self._old_text
        return [at for at, n in enumerate(self.old.numbers) if _BLOCK_START.match(lines[n - 1])]

    def line_now(self, position: int) -> int:
        """The line that stands where one of the old lines stood."""
        earlier = (h for h in self.hunks if h.old.stop <= position and h.old.start < position)
        now = position + sum(len(hunk.new) - len(hunk.old) for hunk in earlier)
        return self.new.numbers[min(now, len(self.new.numbers) - 1)] if self.new.numbers else 1

    def _replaced(self) -> Iterator[tuple[range, range]]:
        """Only what lies between the first and the last line that differ is matched."""
        before, after = self.before.split("\n"), self.after.split("\n")
        old, new = (
            [before[n - 1] for n in self.old.numbers],
            [after[n - 1] for n in self.new.numbers],
        )
        head = _equal_start(old, new)
        tail = _equal_start(old[head:][::-1], new[head:][::-1])
        ours, theirs = (side.keys[head : len(side.keys) - tail] for side in (self.old, self.new))

        def has_moved(pair: tuple[int, int]) -> bool:
            was, now = old[head + pair[0]], new[head + pair[1]]
            return was != now and was.lstrip() == now.lstrip()

        kept = []
        for moved, pairs in groupby(equal_pairs(ours, theirs), has_moved):
            # A few lines left their block or joined one. More are a reformat, or a new guard.
            if len(run := list(pairs)) > _MAX_SHIFTED or not moved:
                kept += run
        for a, b in gaps(kept, len(ours), len(theirs)):
            yield range(head + a.start, head + a.stop), range(head + b.start, head + b.stop)


def _equal_start(first: list[str], second: list[str]) -> int:
    return next(compress(count(), map(ne, first, second)), min(len(first), len(second)))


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
