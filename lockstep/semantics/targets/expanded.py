"""A chunk of code with its macros expanded, and what is looked up in it."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from lockstep.semantics.targets.chunks import CodeChunk, occurrences, words_in
from lockstep.source import brackets
from lockstep.source.languages import C
from lockstep.source.lexer import words
from lockstep.source.macros import Expander, MacroDefinition

_BRACE = re.compile(r"[{}]")
_OPENING = re.compile(r"\s*+\(")
_ENDS_A_DECLARATOR = re.compile(r"\s*+[={\[;]")


class Nesting:
    """How the braces at some offsets pair up."""

    def __init__(self, braces: Iterable[tuple[int, str]]) -> None:
        self.pairs: dict[int, int] = {}
        self.offsets, self._openers = [-1], [-1]
        opened, closers = list[int](), list[int]()
        for offset, brace in braces:
            if brace == "{":
                opened.append(offset)
            elif opened:
                self.pairs[opened.pop()] = offset
            else:
                closers.append(offset)
            self.offsets.append(offset)
            self._openers.append(opened[-1] if opened else -1)
        self.unpaired = closers + opened

    def opener_around(self, offset: int) -> int:
        """-1 if none of these is open there."""
        return self._openers[max(bisect_left(self.offsets, offset) - 1, 0)]


class _MacroResult(NamedTuple):
    code: str
    masked_text: str
    macros: tuple[MacroDefinition, ...]


class ExpandedChunk:
    """A chunk with its macros expanded. Every source that gives it the same macros shares it."""

    def __init__(self, chunk: CodeChunk, expander: Expander) -> None:
        self.spans: list[tuple[int, int, tuple[MacroDefinition, ...]]] = []
        self._mentions: dict[str, list[int]] = {}
        self._present: dict[frozenset[str], frozenset[str]] = {}
        self._declarators: dict[str, list[int]] = {}
        budget, code, masked_text = expander.budget, list[str](), list[str]()
        remembered: dict[str, _MacroResult] = {}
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
        looked_up = chunk.words.union(self.words, self.used, *bodies) if code else self.words
        self._found = {name: expander.macros[name] for name in expander.macros.keys() & looked_up}
        self._plain = dict.fromkeys(looked_up.difference(self._found)).keys()
        self.cost = budget - expander.budget

    def holds_under(self, macros: dict[str, MacroDefinition]) -> bool:
        return self._found.items() <= macros.items() and self._plain.isdisjoint(macros.keys())

    @cached_property
    def nesting(self) -> Nesting:
        return Nesting((brace.start(), brace[0]) for brace in _BRACE.finditer(self.masked_text))

    @cached_property
    def balance(self) -> int:
        return self.masked_text.count("{") - self.masked_text.count("}")

    def among(self, names: frozenset[str]) -> frozenset[str]:
        if names not in self._present:
            self._present[names] = names & self.words
        return self._present[names]

    def mentions(self, name: str) -> list[int]:
        if name not in self._mentions:
            self._mentions[name] = [
                found.start() for found in occurrences(self.masked_text, {name})
            ]
        return self._mentions[name]

    def declarators(self, name: str) -> list[int]:
        """The mentions that stand where a declaration has its name."""
        if name not in self._declarators:
            ends = _ENDS_A_DECLARATOR.match
            self._declarators[name] = [
                at for at in self.mentions(name) if ends(self.masked_text, at + len(name))
            ]
        return self._declarators[name]


def _replace(
    chunk: CodeChunk, name: re.Match[str], expander: Expander, remembered: dict[str, _MacroResult]
) -> tuple[_MacroResult | None, int]:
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
    replacement = _MacroResult(
        code, masked_text, tuple(map(expander.macros.__getitem__, expander.used))
    )
    if not looked_ahead:
        remembered[name[0]] = replacement
    return replacement, end


def _filled(token: str) -> str:
    is_quoted = len(token) > 1 and ('"' in token or token[-1] == "'")
    return f'"{"s" * (len(token) - 2)}"' if is_quoted else token
