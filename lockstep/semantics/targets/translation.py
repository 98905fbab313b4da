"""The text that the compiler sees: live code with its macros expanded, and its places."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from typing import NamedTuple

from lockstep.semantics.targets.chunks import CodeChunk, occurrences, words_in
from lockstep.semantics.targets.preprocessor import SourceLine, Step
from lockstep.source import brackets
from lockstep.source.languages import C
from lockstep.source.lexer import words
from lockstep.source.macros import Expander, MacroDefinition

_BRACE = re.compile(r"[{}]")
_MOST_EXPANSIONS = 12
_OPENING = re.compile(r"\s*+\(")


class Expansion(NamedTuple):
    start: int
    end: int
    macros: tuple[tuple[MacroDefinition, SourceLine | None], ...]
    """Outermost first, each with its definition's place unless it is predefined."""


class _Replacement(NamedTuple):
    code: str
    masked_text: str
    macros: tuple[MacroDefinition, ...]


class ExpandedChunk:
    """A chunk with its macros expanded. Every source that gives it the same macros shares it."""

    def __init__(self, chunk: CodeChunk, expander: Expander) -> None:
        self.spans: list[tuple[int, int, tuple[MacroDefinition, ...]]] = []
        budget, code, masked_text = expander.budget, list[str](), list[str]()
        remembered: dict[str, _Replacement] = {}
        expander.spend(len(chunk.code) // 4)
        length = position = 0
        for name in occurrences(chunk.masked_text, expander.macros.keys() & chunk.words):
            if name.start() < position:
                continue
            replacement, end = _replace(chunk, name, expander, remembered)
            if replacement is None:
                continue
            line_ends = "\n" * chunk.code.count("\n", name.end(), end)
            before = slice(position, name.start())
            code += (chunk.code[before], replacement.code, line_ends)
            masked_text += (chunk.masked_text[before], replacement.masked_text, line_ends)
            length += name.start() - position
            self.spans.append((length, length + len(replacement.code), replacement.macros))
            length, position = length + len(replacement.code) + len(line_ends), end
        self.code = "".join((*code, chunk.code[position:]))
        self.masked_text = "".join((*masked_text, chunk.masked_text[position:]))
        self.words = words_in(self.masked_text) if code else chunk.words
        self.used = {macro.name: macro for *_, macros in self.spans for macro in macros}
        bodies = (macro.body for macro in self.used.values())
        self._looked_up = chunk.words.union(self.words, self.used, *bodies) if code else self.words
        self._found = self._among(expander.macros)
        self.cost = budget - expander.budget

    def holds_under(self, macros: dict[str, MacroDefinition]) -> bool:
        return self._among(macros) == self._found

    def _among(self, macros: dict[str, MacroDefinition]) -> dict[str, MacroDefinition]:
        return {name: macros[name] for name in macros.keys() & self._looked_up}

    @cached_property
    def braces(self) -> tuple[dict[int, int], list[int]]:
        """The pairs that lie within it, and the offsets of the other braces."""
        pairs, opened, closers = {}, [], []
        for brace in _BRACE.finditer(self.masked_text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif opened:
                pairs[opened.pop()] = brace.start()
            else:
                closers.append(brace.start())
        return pairs, closers + opened


class Translation:
    """`code` and `masked_text` are as in `lexer.Layers`."""

    def __init__(self, steps: Iterable[Step], initial: dict[str, MacroDefinition]) -> None:
        self._expander = Expander(macros := dict(initial))
        self._defined_at: dict[str, SourceLine] = {}
        self._chunks: list[ExpandedChunk] = []
        self._starts: list[int] = []
        self._places: list[SourceLine] = []
        self._definitions: list[dict[str, SourceLine | None]] = []
        """For each chunk, the places of the macros that it uses."""
        self._undecided_ranges: list[tuple[int, int, str]] = []
        """Disjoint, and in order."""
        self.step_starts = [length := 0]
        for what, place in steps:
            if isinstance(what, CodeChunk):
                length += self._add(what, place, length)
            elif isinstance(what, MacroDefinition):
                macros[what.name], self._defined_at[what.name] = what, place
            else:
                macros.pop(what, None)
            self.step_starts.append(length)
        self.code = "".join([chunk.code for chunk in self._chunks])
        self.masked_text = "".join([chunk.masked_text for chunk in self._chunks])

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset[str]().union(*(chunk.words for chunk in self._chunks))

    def mentions(self, names: Set[str]) -> Iterator[tuple[str, int]]:
        """Each with its offset, in order. Chunks without any are not searched."""
        for chunk, start in zip(self._chunks, self._starts, strict=True):
            if present := names & chunk.words:
                found = occurrences(chunk.masked_text, present)
                yield from ((name[0], start + name.start()) for name in found)

    def spend(self, work: int) -> None:
        """Count work that can grow faster than the text, so that the limit on steps holds."""
        self._expander.spend(4 * work)

    def place(self, offset: int) -> SourceLine:
        position = bisect_right(self._starts, offset) - 1
        first, start = self._places[position], self._starts[position]
        self.spend((offset - start) // 4000)
        lines = self.code.count("\n", start, offset)
        return SourceLine(first.file, first.line + lines, self.undecided(offset, offset + 1))

    def undecided(self, start: int, end: int) -> str:
        """An undecided condition that some of this range hangs on."""
        position = bisect_left(self._undecided_ranges, (end,)) - 1
        if position >= 0 and self._undecided_ranges[position][1] > start:
            return self._undecided_ranges[position][2]
        return ""

    def expansion_at(self, offset: int) -> Expansion | None:
        number = bisect_right(self._starts, offset) - 1
        spans, first = self._chunks[number].spans, self._starts[number]
        position = bisect_right(spans, offset - first, key=lambda span: span[0]) - 1
        if position < 0 or offset - first >= spans[position][1]:
            return None
        (start, end, macros), places = spans[position], self._definitions[number]
        return Expansion(first + start, first + end, tuple((m, places[m.name]) for m in macros))

    def closer(self, opener: int) -> int:
        """The end of the text, for a bracket that is never closed."""
        if self.masked_text[opener] == "{":
            number = bisect_right(self._starts, opener) - 1
            start = self._starts[number]
            inside = self._chunks[number].braces[0].get(opener - start)
            return start + inside if inside else self._braces.get(opener, len(self.masked_text))
        closer = brackets.closer(self.masked_text, opener)
        self.spend(((closer or len(self.masked_text)) - opener) // 8)
        return closer or len(self.masked_text)

    def block_around(self, offset: int) -> tuple[int, int]:
        """The innermost pair of braces, or else the whole text."""
        starts, openers = self._nesting
        opener = openers[bisect_left(starts, offset) - 1]
        return opener, self.closer(opener) if opener >= 0 else len(self.masked_text)

    @cached_property
    def _braces(self) -> dict[int, int]:
        """The pairs that span chunks."""
        pairs, stack = {}, []
        for chunk, start in zip(self._chunks, self._starts, strict=True):
            for offset in chunk.braces[1]:
                if chunk.masked_text[offset] == "{":
                    stack.append(start + offset)
                elif stack:
                    pairs[stack.pop()] = start + offset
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

    def _add(self, chunk: CodeChunk, place: SourceLine, start: int) -> int:
        for expanded in chunk.expanded:
            if expanded.holds_under(self._expander.macros):
                self._expander.spend(expanded.cost)
                break
        else:
            expanded = ExpandedChunk(chunk, self._expander)
            chunk.expanded[:] = (expanded, *chunk.expanded[: _MOST_EXPANSIONS - 1])
        places = {name: self._defined_at.get(name) for name in expanded.used}
        self._chunks.append(expanded)
        self._starts.append(start)
        self._places.append(place)
        self._definitions.append(places)
        if place.undecided:
            self._undecided_ranges.append((start, start + len(expanded.code), place.undecided))
        elif unsure := {name: at.undecided for name, at in places.items() if at and at.undecided}:
            for first, end, macros in expanded.spans:
                if undecided := next((unsure[m.name] for m in macros if m.name in unsure), ""):
                    self._undecided_ranges.append((start + first, start + end, undecided))
        return len(expanded.code)


def _replace(
    chunk: CodeChunk, name: re.Match[str], expander: Expander, remembered: dict[str, _Replacement]
) -> tuple[_Replacement | None, int]:
    end, looked_ahead = name.end(), False
    if known := remembered.get(name[0]):
        expander.spend(len(known.code) // 2)
        return known, end

    def arguments() -> list[str]:
        nonlocal end, looked_ahead
        start, looked_ahead = end, True
        if opening := _OPENING.match(chunk.masked_text, start):
            closer = brackets.closer(chunk.masked_text, opening.end() - 1)
            expander.spend(0 if closer else len(chunk.masked_text) - start)
            end = closer + 1 if closer else start
        return words(chunk.code[start:end], C)

    expander.used.clear()
    tokens = expander.expand([name[0]], arguments)
    if not expander.used:
        return None, end
    expander.spend(sum(map(len, tokens)) // 2)
    code = masked_text = f" {' '.join(tokens)} ".replace("\n", " ")
    if '"' in code or "'" in code:
        masked_text = f" {' '.join(map(_filled, tokens))} "
    replacement = _Replacement(
        code, masked_text, tuple(map(expander.macros.__getitem__, expander.used))
    )
    if not looked_ahead:
        remembered[name[0]] = replacement
    return replacement, end


def _filled(token: str) -> str:
    is_quoted = len(token) > 1 and ('"' in token or token[-1] == "'")
    return f'"{"s" * (len(token) - 2)}"' if is_quoted else token
