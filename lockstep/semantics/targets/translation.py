"""The text that the compiler sees: live code with its macros expanded, and its places."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Set
from functools import cached_property, lru_cache
from itertools import compress, repeat, takewhile
from typing import NamedTuple

from lockstep.semantics.targets.chunks import CodeChunk
from lockstep.semantics.targets.expanded import ExpandedChunk, Nesting
from lockstep.semantics.targets.preprocessor import SourceLine, Step
from lockstep.source import brackets
from lockstep.source.macros import Expander, MacroDefinition

_STEPS_PER_CHARACTER, _LONGEST_ALLOWED_FOR = 10, 5_000_000
"""Nested type switches expand to megabytes of real code, which takes more steps to read."""
_MOST_EXPANSIONS = 12
_FEW = 4


@lru_cache(maxsize=256)
def _shared(names: frozenset[str]) -> frozenset[str]:
    """One object for equal sets, which makes it a quick key."""
    return names


class Expansion(NamedTuple):
    start: int
    end: int
    macros: tuple[tuple[MacroDefinition, SourceLine | None], ...]
    """Outermost first, each with its definition's place unless it is predefined."""


class Translation:
    """`code` and `masked_text` are as in `lexer.Layers`."""

    def __init__(
        self,
        steps: list[Step],
        initial: dict[str, MacroDefinition],
        earlier: "Translation | None" = None,
    ) -> None:
        """`earlier` has the same `initial`. Its text is taken over as far as the steps agree."""
        self._expander = Expander(macros := dict(initial))
        self.is_relocatable = "__CUDACC_RDC__" in initial
        """Device functions are compiled for other sources to call, so none is dropped."""
        self._defined_at: dict[str, SourceLine] = {}
        self._chunks: list[ExpandedChunk] = []
        self._starts: list[int] = []
        self._mentions: dict[frozenset[str], list[tuple[str, int]]] = {}
        self._places: list[SourceLine] = []
        self._definitions: list[dict[str, SourceLine | None]] = []
        """For each chunk, the places of the macros that it uses."""
        self._undecided_ranges: list[tuple[int, int, str]] = []
        """Disjoint, and in order."""
        self._steps, self.step_starts = steps, [0]
        same = self._take_over(earlier) if earlier else 0
        self.taken_over = length = self.step_starts[-1]
        for number, (what, place) in enumerate(steps):
            if isinstance(what, CodeChunk):
                length += self._add(what, place, length) if number >= same else 0
            elif isinstance(what, MacroDefinition):
                macros[what.name], self._defined_at[what.name] = what, place
            else:
                macros.pop(what, None)
            if number >= same:
                self.step_starts.append(length)
        self._words = [chunk.words for chunk in self._chunks]
        self.code = "".join([chunk.code for chunk in self._chunks])
        self._expander.budget += _STEPS_PER_CHARACTER * min(length, _LONGEST_ALLOWED_FOR)
        self.masked_text = "".join([chunk.masked_text for chunk in self._chunks])

    def among(self, names: frozenset[str]) -> set[str]:
        """Those that occur in it."""
        return set[str]().union(*(chunk.among(names) for chunk in self._chunks))

    @cached_property
    def unclosed_braces(self) -> int:
        return sum(chunk.balance for chunk in self._chunks)

    def mentions(self, names: Set[str]) -> Iterator[tuple[str, int]]:
        """Each with its offset, in order. Chunks without any are not searched."""
        names = _shared(frozenset(names))
        if names not in self._mentions:
            found = self._mentions[names] = []
            is_few = len(names) <= _FEW
            pairs = zip(self._chunks, self._starts, strict=True)
            lacking = map(names.isdisjoint, self._words) if is_few else repeat(False)
            for chunk, start in compress(pairs, map(operator.not_, lacking)):
                present = names & chunk.words if is_few else chunk.among(names)
                own = sorted((at, name) for name in present for at in chunk.mentions(name))
                found += ((name, start + at) for at, name in own)
        return iter(self._mentions[names])

    def uses_of_macro(self, name: str) -> Iterator[int]:
        """Where the source itself spells it."""
        for chunk, start in zip(self._chunks, self._starts, strict=True):
            if name in chunk.used:
                yield from (start + at for at, _, macros in chunk.spans if macros[0].name == name)

    def declarators(self, name: str, start: int, end: int) -> list[int]:
        """The offsets in a range at which `name` may be declared."""
        numbers = range(
            max(bisect_right(self._starts, start) - 1, 0), bisect_left(self._starts, end)
        )
        self.spend(len(numbers) // 20)
        found = (
            self._starts[number] + at
            for number in numbers
            if name in self._chunks[number].words
            for at in self._chunks[number].declarators(name)
        )
        return [at for at in found if start <= at < end]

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

    def excerpt(self, spans: Iterable[tuple[int, int]]) -> Hashable:
        """A key for the text in these spans, and for the undecided conditions that it hangs on."""
        parts, ranges = list[str](), self._undecided_ranges
        for start, end in spans:
            for number in range(max(bisect_left(ranges, (start,)) - 1, 0), len(ranges)):
                first, last, condition = ranges[number]
                if first >= end:
                    break
                if last > start:
                    first, last = max(first, start), min(last, end)
                    unsure = self.masked_text[first:last].strip()
                    parts += (
                        self.masked_text[start:first],
                        unsure and f"\0{condition}\0{unsure}\0",
                    )
                    start = last
            parts.append(self.masked_text[start:end])
        return " ".join(filter(None, map(str.strip, parts)))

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
            inside = self._chunks[number].nesting.pairs.get(opener - start)
            return (
                start + inside if inside else self._nesting.pairs.get(opener, len(self.masked_text))
            )
        closer = brackets.closer(self.masked_text, opener)
        self.spend(((closer or len(self.masked_text)) - opener) // 8)
        return closer or len(self.masked_text)

    def next_brace(self, offset: int) -> int:
        """-1 if there is none."""
        for number in range(max(bisect_right(self._starts, offset) - 1, 0), len(self._starts)):
            start, braces = self._starts[number], self._chunks[number].nesting.offsets
            if (position := bisect_left(braces, offset - start, 1)) < len(braces):
                return start + braces[position]
        return -1

    def block_around(self, offset: int) -> tuple[int, int]:
        """The innermost pair of braces, or else the whole text."""
        number = bisect_right(self._starts, offset) - 1
        start = self._starts[number] if number >= 0 else 0
        inside = self._chunks[number].nesting.opener_around(offset - start) if number >= 0 else -1
        opener = start + inside if inside >= 0 else self._nesting.opener_around(offset)
        return opener, self.closer(opener) if opener >= 0 else len(self.masked_text)

    @cached_property
    def _nesting(self) -> Nesting:
        """Of the braces whose partners are in other chunks."""
        chunks = zip(self._chunks, self._starts, strict=True)
        return Nesting(
            (start + at, c.masked_text[at]) for c, start in chunks for at in c.nesting.unpaired
        )

    def _take_over(self, earlier: "Translation") -> int:
        """Gives the number of steps."""
        same = sum(takewhile(bool, map(operator.eq, self._steps, earlier._steps)))
        self.step_starts = earlier.step_starts[: same + 1]
        chunks = bisect_left(earlier._starts, self.step_starts[-1])
        self._chunks, self._starts = earlier._chunks[:chunks], earlier._starts[:chunks]
        self._places, self._definitions = earlier._places[:chunks], earlier._definitions[:chunks]
        ranges = earlier._undecided_ranges
        self._undecided_ranges = ranges[: bisect_left(ranges, (self.step_starts[-1],))]
        self._expander.spend(sum(chunk.cost for chunk in self._chunks))
        return same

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
