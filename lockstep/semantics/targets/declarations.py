"""Where a name is declared, and which declarations a use can see."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lockstep.semantics.targets.functions import FunctionIndex
from lockstep.semantics.targets.translation import Translation

LONGEST_DECLARATION = 400
"""The length of the longest declaration that is read."""
NOISE = re.compile(
    r"\b(?:__align__|alignas|__attribute__)\s*+\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
    r"|\b(?:__shared__|__device__|static|volatile|const|struct|union)\b"
)

_IN = "__in__"
_QUALIFIED = re.compile(r"\b(?:(\w++)\s*+::\s*+)+(\w++)")
_SCOPE = re.compile(r"\b(?:namespace|struct|class)\s++([\w:]++)\s*+$")
_USING = re.compile(r"using\s++namespace\s++([\w:]++)")


class Declaration(NamedTuple):
    start: int
    end: int
    """Of the name."""
    head: str
    """The statement up to the name."""
    visible_until: int
    scope: str
    """The innermost namespace or class, if it has a name and is no template."""


def joined(text: str) -> str:
    """Each `scope::name` as one word, which `Declarations.visible` takes."""
    return _QUALIFIED.sub(rf"\2{_IN}\1", text) if "::" in text else text


def unqualified(word: str) -> str:
    return word.partition(_IN)[0]


class Declarations:
    def __init__(self, translation: Translation, functions: FunctionIndex) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._functions = functions
        self._outside: dict[str, list[Declaration]] = {}
        """By name, those that are in no function."""
        self._inside: dict[tuple[str, tuple[int, int]], list[int]] = {}
        self._found: dict[int, list[Declaration]] = {}
        self._scopes: dict[int, frozenset[str]] = {-1: frozenset()}

    def visible(self, word: str, at: int) -> Iterator[Declaration]:
        """What may declare `word` for use at `at`, nearest first."""
        name, _, scope = word.partition(_IN)
        if not scope and (function := self._functions.around(at)):
            yield from self._local(name, function.body, at)
        if name not in self._outside:
            offsets = self._translation.declarators(name, 0, len(self._text))
            self._translation.spend(len(offsets) + 100)
            outside = (offset for offset in offsets if not self._functions.around(offset))
            self._outside[name] = list(self._find(name, outside))
        self._translation.spend(len(self._outside[name]) // 2 + 10)
        earlier = [found for found in reversed(self._outside[name]) if found.start < at]
        if scope:
            inside = [found for found in earlier if found.scope == scope]
            yield from [] if inside[1:] else inside
            return
        seen = (f for f in earlier if at <= f.visible_until or self._is_open(f.scope, at))
        yield from sorted(seen, key=lambda found: found.visible_until == len(self._text))

    def _local(self, name: str, body: tuple[int, int], at: int) -> Iterator[Declaration]:
        """Nested switches make functions of megabytes, so closed blocks are skipped whole."""
        if (name, body) not in self._inside:
            self._inside[name, body] = self._translation.declarators(name, *body)
            self._translation.spend(len(self._inside[name, body]) // 4)
        offsets = self._inside[name, body]
        position = bisect_left(offsets, at)
        while position:
            position -= 1
            self._translation.spend(2)
            start = offsets[position]
            opener, closer = self._translation.block_around(start)
            if closer >= at or "enum" in self.head(opener):
                if start not in self._found:
                    self._found[start] = list(self._find(name, [start]))
                yield from (d for d in self._found[start] if at <= d.visible_until)
                continue
            while (outer := self._translation.block_around(opener))[1] < at:
                self._translation.spend(2)
                opener = outer[0]
            position = bisect_left(offsets, opener)

    def head(self, offset: int) -> str:
        """From the start of the statement."""
        before = self._text[max(0, offset - LONGEST_DECLARATION) : max(0, offset)]
        return before[max(map(before.rfind, ";{}")) + 1 :]

    def _find(self, name: str, offsets: Iterable[int]) -> Iterator[Declaration]:
        block_around = self._translation.block_around
        for start in offsets:
            self._translation.spend(10)
            head, (opener, closer) = self.head(start), block_around(start)
            outer = self.head(opener).split()
            if "enum" in outer or outer in (["namespace"], ["extern", '"s"']):
                head, (opener, closer) = "enum" if "enum" in outer else head, block_around(opener)
            if "(" not in NOISE.sub(" ", head) and "template" not in head:
                yield Declaration(start, start + len(name), head, closer, self._scope_name(opener))

    def _scope_name(self, opener: int) -> str:
        head = self.head(opener)
        found = None if "template" in head else _SCOPE.search(head)
        return found[1].rpartition(":")[2] if found else ""

    def _is_open(self, scope: str, at: int) -> bool:
        """A namespace can be opened again, or by `using namespace`."""
        if not scope:
            return False
        if scope in self._scopes_at(self._translation.block_around(at)[0]):
            return True
        ranges = self._used_namespaces.get(scope, [])
        position = bisect_left(ranges, (at,)) - 1
        return position >= 0 and at <= ranges[position][1]

    def _scopes_at(self, opener: int) -> frozenset[str]:
        """The names of this block and of those around it."""
        inner = []
        while opener not in self._scopes:
            self._translation.spend(10)
            inner.append(opener)
            opener = self._translation.block_around(opener)[0]
        names = self._scopes[opener]
        for block in reversed(inner):
            self._translation.spend(len(names))
            names = self._scopes[block] = names | {self._scope_name(block)}
        return names

    @cached_property
    def _used_namespaces(self) -> dict[str, list[tuple[int, int]]]:
        """For each, the ranges in which it is in use: disjoint, and in order."""
        used: dict[str, list[tuple[int, int]]] = {}
        for _, at in self._translation.mentions({"namespace"}):
            if found := _USING.search(self._text, max(at - 20, 0), at + LONGEST_DECLARATION):
                ranges = used.setdefault(found[1].split(":")[-1], [])
                if found.start() < at and not (ranges and at <= ranges[-1][1]):
                    ranges.append((at, self._translation.block_around(at)[1]))
        return used
