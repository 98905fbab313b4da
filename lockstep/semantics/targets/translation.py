"""The text that the compiler sees: live code with its macros expanded, and its places."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from lockstep.semantics.targets.chunks import CodeChunk
from lockstep.semantics.targets.preprocessor import SourceLine, Step
from lockstep.source import brackets
from lockstep.source.languages import C
from lockstep.source.lexer import words
from lockstep.source.macros import Expander, MacroDefinition

_BRACE = re.compile(r"[{}]")
_OPENING = re.compile(r"\s*+\(")


class Expansion(NamedTuple):
    start: int
    end: int
    macros: tuple[tuple[MacroDefinition, SourceLine | None], ...]
    """Outermost first, each with its definition's place unless it is predefined."""


class _Replacement(NamedTuple):
    code: str
    masked_text: str
    macros: tuple[tuple[MacroDefinition, SourceLine | None], ...]
    undecided: str


class Translation:
    """`code` and `masked_text` are as in `lexer.Layers`."""

    def __init__(self, steps: Iterable[Step], initial: dict[str, MacroDefinition]) -> None:
        self._macros = dict(initial)
        self._defined_at: dict[str, SourceLine] = {}
        self._expander = Expander(self._macros)
        self._remembered: dict[str, _Replacement] = {}
        self._code: list[str] = []
        self._masked_text: list[str] = []
        self._length = 0
        self._starts: list[int] = []
        self._places: list[SourceLine] = []
        self._expansions: list[Expansion] = []
        self._undecided_ranges: list[tuple[int, int, str]] = []
        """Disjoint, and in order."""
        for what, place in steps:
            if isinstance(what, CodeChunk):
                self._add(what, place)
                continue
            self._remembered.clear()
            if isinstance(what, MacroDefinition):
                self._macros[what.name], self._defined_at[what.name] = what, place
            else:
                self._macros.pop(what, None)
        self.code, self.masked_text = "".join(self._code), "".join(self._masked_text)

    def spend(self, work: int) -> None:
        """Count work that can grow faster than the text, so that the limit on steps holds."""
        self._expander.spend(4 * work)

    def place(self, offset: int) -> SourceLine:
        position = bisect_right(self._starts, offset) - 1
        first, ends = self._places[position], self._line_ends
        lines = bisect_left(ends, offset) - bisect_left(ends, self._starts[position])
        return SourceLine(first.file, first.line + lines, self.undecided(offset, offset + 1))

    def undecided(self, start: int, end: int) -> str:
        """An undecided condition that some of this range hangs on."""
        position = bisect_left(self._undecided_ranges, (end,)) - 1
        if position >= 0 and self._undecided_ranges[position][1] > start:
            return self._undecided_ranges[position][2]
        return ""

    def expansion_at(self, offset: int) -> Expansion | None:
        position = bisect_right(self._expansions, offset, key=lambda e: e.start) - 1
        found = self._expansions[position] if position >= 0 else None
        return found if found and offset < found.end else None

    def closer(self, opener: int) -> int:
        """The end of the text, for a bracket that is never closed."""
        if self.masked_text[opener] == "{":
            return self._braces.get(opener, len(self.masked_text))
        closer = brackets.closer(self.masked_text, opener)
        self.spend(((closer or len(self.masked_text)) - opener) // 8)
        return closer or len(self.masked_text)

    def block_around(self, offset: int) -> tuple[int, int]:
        """The innermost pair of braces, or else the whole text."""
        starts, openers = self._nesting
        opener = openers[bisect_left(starts, offset) - 1]
        return opener, self.closer(opener) if opener >= 0 else len(self.masked_text)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.code)]

    @cached_property
    def _braces(self) -> dict[int, int]:
        pairs, stack = {}, []
        for brace in _BRACE.finditer(self.masked_text):
            if brace[0] == "{":
                stack.append(brace.start())
            elif stack:
                pairs[stack.pop()] = brace.start()
        return pairs

    @cached_property
    def _nesting(self) -> tuple[list[int], list[int]]:
        starts, openers, stack = [-1], [-1], [-1]
        for brace in _BRACE.finditer(self.masked_text):
            if brace[0] == "{":
                stack.append(brace.start())
            elif len(stack) > 1:
                stack.pop()
            starts.append(brace.start())
            openers.append(stack[-1])
        return starts, openers

    def _add(self, chunk: CodeChunk, place: SourceLine) -> None:
        self._starts.append(self._length)
        self._places.append(place)
        self._expander.spend(len(chunk.code) // 4)
        start, position = self._length, 0
        for name in chunk.occurrences(self._macros):
            if name.start() < position:
                continue
            replacement, end = self._replace(chunk, name)
            if replacement is None:
                continue
            before = slice(position, name.start())
            self._write(chunk.code[before], chunk.masked_text[before])
            span = self._length, self._length + len(replacement.code)
            self._expansions.append(Expansion(*span, replacement.macros))
            if replacement.undecided and not place.undecided:
                self._undecided_ranges.append((*span, replacement.undecided))
            line_ends = "\n" * chunk.code.count("\n", name.end(), end)
            self._write(replacement.code + line_ends, replacement.masked_text + line_ends)
            position = end
        self._write(chunk.code[position:], chunk.masked_text[position:])
        if place.undecided:
            self._undecided_ranges.append((start, self._length, place.undecided))

    def _replace(self, chunk: CodeChunk, name: re.Match[str]) -> tuple[_Replacement | None, int]:
        end, looked_ahead = name.end(), False
        if known := self._remembered.get(name[0]):
            self._expander.spend(len(known.code) // 2)
            return known, end

        def arguments() -> list[str]:
            nonlocal end, looked_ahead
            start, looked_ahead = end, True
            end = self._end_of_arguments(chunk.masked_text, start)
            return words(chunk.code[start:end], C)

        self._expander.used.clear()
        tokens = self._expander.expand([name[0]], arguments)
        if not self._expander.used:
            return None, end
        used = tuple((self._macros[n], self._defined_at.get(n)) for n in self._expander.used)
        undecided = next((place.undecided for _, place in used if place and place.undecided), "")
        self._expander.spend(sum(map(len, tokens)) // 2)
        code = masked_text = f" {' '.join(tokens)} ".replace("\n", " ")
        if '"' in code or "'" in code:
            masked_text = f" {' '.join(map(_filled, tokens))} "
        replacement = _Replacement(code, masked_text, used, undecided)
        if not looked_ahead:
            self._remembered[name[0]] = replacement
        return replacement, end

    def _end_of_arguments(self, masked_text: str, start: int) -> int:
        """`start` itself if no whole argument list follows."""
        if not (opening := _OPENING.match(masked_text, start)):
            return start
        if closer := brackets.closer(masked_text, opening.end() - 1):
            return closer + 1
        self._expander.spend(len(masked_text) - start)
        return start

    def _write(self, code: str, masked_text: str) -> None:
        self._code.append(code)
        self._masked_text.append(masked_text)
        self._length += len(code)


def _filled(token: str) -> str:
    is_quoted = len(token) > 1 and ('"' in token or token[-1] == "'")
    return f'"{"s" * (len(token) - 2)}"' if is_quoted else token
