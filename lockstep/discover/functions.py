"""Sibling functions inside one file.

Parsing every file would take too long. So functions are first cut out by their layout, and a
file is parsed only if two of them look like siblings.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from lockstep.discover import grouping
from lockstep.discover.kinship import NEEDED, Kind, Targets, function_name, kinship
from lockstep.discover.sketch import runs
from lockstep.errors import UnreadableError
from lockstep.facts import Facts
from lockstep.syntax.lexer import Language, language_of

_MIN_CHARACTERS = 400
_MIN_RUNS = 60
_MIN_SIMILARITY = 0.6
_NEIGHBOURS = 8

_HEADS: dict[Language, re.Pattern[str]] = {
    "python": re.compile(r"\n( *+|\t*+)(?:async )?def (\w+)"),
    "rust": re.compile(r"\n( *+)(?:pub\S* |unsafe |const |async )*+fn (\w+)"),
    "c": re.compile(
        r"\n()(?=\w)[^\n;={}]{0,200}?\b(?!__\w+__)(\w++) ?\((?=[^;{}]{0,4000}+\{)(?<![A-Z]\()"
    ),
}


class FunctionSet(Struct, frozen=True, array_like=True):
    names: tuple[str, ...]
    kind: Kind
    similarity: float


def sibling_functions(code: str, language: Language) -> tuple[FunctionSet, ...]:
    cut = list(_cut(code, language))
    uses = Counter(name for name, _, _ in cut)
    # A name that is defined twice would stand for both definitions in a family.
    spans = sorted(s for s in cut if uses[s[0]] == 1 and s[2] - s[1] >= _MIN_CHARACTERS)
    names, targets = [function_name(name) for name, _, _ in spans], Targets()

    @cache
    def content(position: int) -> frozenset[int]:
        _, start, end = spans[position]
        return frozenset(runs(code[start:end]))

    def alike(first: int, second: int) -> float:
        (_, start, end), (_, other_start, other_end) = spans[first], spans[second]
        if start < other_end and other_start < end:
            return 0
        shared = len(content(first) & content(second))
        total = len(content(first)) + len(content(second)) - shared
        return shared / total if shared >= _MIN_RUNS else 0

    def may_be_siblings(first: int, second: int) -> bool:
        shorter, longer = sorted(spans[at][2] - spans[at][1] for at in (first, second))
        kind = 2 * shorter > longer and kinship(names[first], names[second], targets)
        return bool(kind and shorter > longer * (NEEDED[kind] - 0.2))

    pairs = [
        (first, second)
        for second in range(len(spans))
        for first in range(max(second - _NEIGHBOURS, 0), second)
        if may_be_siblings(first, second)
    ]
    scored = [(pair, score) for pair in pairs if (score := alike(*pair)) >= _MIN_SIMILARITY]
    return tuple(
        FunctionSet(tuple(spans[member][0] for member in members), kind, similarity)
        for members, kind, similarity in grouping.group(names, scored, alike, targets)
    )


def is_certain(path: str) -> bool:
    """Whether layout alone tells the file's functions."""
    return language_of(path) == "python"


def defined_once(facts: Facts, path: str) -> frozenset[str]:
    """The names that a family could use for a function of this file."""
    from lockstep.syntax.reader import read_document

    try:
        document = read_document(facts, path)
    except UnreadableError:
        return frozenset()
    uses = Counter(function.short_name for function in document.functions)
    return frozenset(name for name, number in uses.items() if number == 1)


def _cut(code: str, language: Language) -> Iterator[tuple[str, int, int]]:
    """Each function's name, start and end."""
    heads = list(_HEADS[language].finditer(code))
    for position, head in enumerate(heads, 1):
        if language == "python":
            end = _dedent(len(head[1])).search(code, head.end())
            yield head[2], head.end(), end.start() if end else len(code)
        else:
            limit = heads[position].start() if position < len(heads) else len(code)
            close = code.find(f"\n{head[1]}}}", head.end(), limit)
            yield head[2], head.end(), close if close > 0 else limit


@cache
def _dedent(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]]")
