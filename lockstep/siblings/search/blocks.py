"""A file's lines in blocks, which stand in for its functions until it is worth parsing."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from lockstep.siblings.search.lines import Lines, without_comments
from lockstep.source.families.naming import words_of
from lockstep.source.lexer import distinct_names, names_in

_START = re.compile(r"[A-Za-z_@]|\s*def ")


class Blocks:
    """Positions are those of `Lines`."""

    def __init__(self, path: str, text: str, lines: Lines) -> None:
        self.path, self._text, self._numbers = path, text, lines.numbers
        self._blocks: dict[int, Block] = {}

    def code(self, positions: range) -> str:
        return without_comments("".join(f"{line}\n" for line in self.lines(positions)), self.path)

    def lines(self, positions: range) -> list[str]:
        return [self._rows[n - 1] for n in self._numbers[positions.start : positions.stop]]

    def around(self, positions: range) -> "Block":
        """A gap between two lines belongs to the block above it."""
        starts = self._starts
        following = bisect_right(starts, positions.start - (not positions))
        if following not in self._blocks:
            stop = starts[following] if following < len(starts) else len(self._numbers)
            span = range(starts[following - 1] if following else 0, stop)
            self._blocks[following] = Block(self, span)
        return self._blocks[following]

    @cached_property
    def _rows(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        rows = self._rows
        return [at for at, number in enumerate(self._numbers) if _START.match(rows[number - 1])]


class Block:
    """A function, or something else at the top level."""

    def __init__(self, file: Blocks, span: range) -> None:
        self._file, self.span = file, span

    @cached_property
    def names(self) -> frozenset[str]:
        return distinct_names(self._file.code(self.span))

    @cached_property
    def title(self) -> frozenset[str]:
        """The words of its name, and of its file's."""
        name = names_in(self._file.code(self.span[:1]).partition("(")[0])[-1:]
        return frozenset(words_of("::".join([self._file.path.rpartition("/")[2], *name])))


def starts_block(lines: Sequence[str]) -> bool:
    return any(map(_START.match, lines))
