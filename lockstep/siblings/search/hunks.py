"""The lines that a change replaced in one file."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count, groupby
from operator import ne
from typing import NamedTuple

from lockstep.siblings.align.sequences import equal_pairs, gaps
from lockstep.siblings.search.blocks import Block, Blocks
from lockstep.siblings.search.lines import SHAPE_LINES, Lines, lines_of, sizes_of
from lockstep.source.families.naming import words_of
from lockstep.source.lexer import distinct_names, names_in

_MAX_SHIFTED = 2


class EditedFile:
    def __init__(
        self, path: str, before: str, after: str, read: Callable[[str, str], Lines] = lines_of
    ) -> None:
        self.path, self.before, self.after = path, before, after
        self.old, self.new = read(before, path), read(after, path)
        self.old_blocks = Blocks(path, before, self.old)
        self.new_blocks = Blocks(path, after, self.new)
        self.hunks = [Hunk(self, old, new) for old, new in self._replaced()]

    def sizes(self, positions: range) -> tuple[list[int], list[int]]:
        """`sizes_of` some of the old lines."""
        reach = range(positions.start, positions.stop + SHAPE_LINES - 1)
        return sizes_of(self.old_blocks.code(reach), self.path)

    @cached_property
    def names(self) -> frozenset[str]:
        """Before the change or after, in comments and strings too."""
        return distinct_names(f"{self.before} {self.after}")

    def line_now(self, position: int) -> int:
        """The line that stands where one of the old lines stood."""
        earlier = (h for h in self.hunks if h.old.stop <= position and h.old.start < position)
        now = position + sum(len(hunk.new) - len(hunk.old) for hunk in earlier)
        return self.new.numbers[min(now, len(self.new.numbers) - 1)] if self.new.numbers else 1

    def _replaced(self) -> Iterator[tuple[range, range]]:
        """Only what lies between the first and the last line that differ is matched."""
        old = self.old_blocks.lines(range(len(self.old.keys)))
        new = self.new_blocks.lines(range(len(self.new.keys)))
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


class Names(NamedTuple):
    gained: frozenset[str]
    """Those that a hunk's new lines have more often than its old ones."""
    fresh: frozenset[str]
    """Of those, the ones that its function did not have."""
    words: frozenset[str]
    """What the gained names are made of."""


class Hunk:
    def __init__(self, file: EditedFile, old: range, new: range) -> None:
        """Positions among the file's `Lines`, before the change and after."""
        self.file, self.old, self.new = file, old, new

    @cached_property
    def names(self) -> Names:
        old = Counter(names_in(self.file.old_blocks.code(self.old)))
        gained = frozenset(Counter(names_in(self.file.new_blocks.code(self.new))) - old)
        words = frozenset(words_of(f"::{' '.join(gained)}"))
        return Names(gained, gained - self.block.names, words)

    @cached_property
    def block(self) -> Block:
        """The function that it is in, as that was."""
        return self.file.old_blocks.around(self.old)

    @cached_property
    def gained(self) -> set[int]:
        return set(self.added).difference(self.removed)

    @cached_property
    def lost(self) -> set[int]:
        return set(self.removed).difference(self.added)

    @property
    def removed(self) -> Sequence[int]:
        return self.file.old.keys[self.old.start : self.old.stop]

    @property
    def added(self) -> Sequence[int]:
        return self.file.new.keys[self.new.start : self.new.stop]
