"""A file's lines in blocks, which stand in for its functions until it is worth parsing."""

import re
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
        self._blocks: list[Block] = []

    def code(self, positions: range) -> str:
        return without_comments("".join(f"{line}\n" for line in self.lines(positions)), self.path)

    def lines(self, positions: range) -> list[str]:
        return [self._rows[n - 1] for n in self._numbers[positions.start : positions.stop]]

    def around(self, positions: range) -> "Block":
        """A gap between two lines belongs to the block above it."""
        end = len(self._numbers)
        inside = max(min(positions.start - (not positions), end - 1), 0)
        if not (found := next((each for each in self._blocks if inside in each.span), None)):
            start = next(filter(self._is_start, range(inside, 0, -1)), 0)
            stop = next(filter(self._is_start, range(inside + 1, end)), end)
            self._blocks.append(found := Block(self, range(start, stop)))
        return found

    def _is_start(self, position: int) -> bool:
        return bool(_START.match(self._rows[self._numbers[position] - 1]))

    @cached_property
    def _rows(self) -> list[str]:
        return self._text.split("\n")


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
