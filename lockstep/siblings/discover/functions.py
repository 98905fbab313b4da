"""Sibling functions inside one file.

Parsing every file would take too long. So functions are first cut out by their layout, and a
file is parsed only if two of them look like siblings.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.discover.grouping import Grouper
from lockstep.siblings.discover.name_relations import (
    NEEDED,
    Kind,
    Targets,
    function_name,
    name_relation,
)
from lockstep.siblings.discover.sketch import runs
from lockstep.source.lexer import Language, language_of


class _Least(NamedTuple):
    runs: int
    similarity: float


# Other functions are mostly wrappers, and all wrappers look alike.
_FOR_KERNELS, _FOR_OTHERS = _Least(30, 0.65), _Least(120, 0.88)
_NEEDED = dict.fromkeys(NEEDED, _FOR_KERNELS.similarity)
_MIN_CHARACTERS = 200
_NEIGHBOURS = 8

_GRID_POSITION = re.compile(
    r"blockIdx|block_idx\(|program_id\(|get_(?:global|group)_id\(|_position_in_grid"
)

_BRACE = re.compile(r"[{}]")
_HEADS: dict[Language, re.Pattern[str]] = {
    "python": re.compile(r"\n([ \t]{0,24}+)(?:async )?def (\w+)"),
    "rust": re.compile(
        r"\n( *+)(?:pub\S* |unsafe |const |async )*+fn (\w+)(?=(?:[^;{}]|; ?\w+\]){0,2000}+\{)"
    ),
    "c": re.compile(
        r"\n([ \t]{0,8}+)(?=\w)(?!(?:if|else|for|while|switch|return|case|do)\b)"
        r"[^\n;={}]{0,200}?\b(?!__\w+__)(\w++) ?\("
        r"(?=(?:[^(){};]++|\([^(){};]*+\))*+\)[^(){};]{0,80}+\{)"
    ),
}


class FunctionSet(NamedTuple):
    names: tuple[str, ...]
    kind: Kind
    similarity: float
    length: int


class _Span(NamedTuple):
    name: str
    start: int
    end: int


def sibling_functions(code: str, language: Language) -> tuple[FunctionSet, ...]:
    cut = list(_cut(code, language))
    uses = Counter(span.name for span in cut)
    # A name that is defined twice would stand for both definitions in a family.
    spans = sorted(s for s in cut if uses[s.name] == 1 and s.end - s.start >= _MIN_CHARACTERS)
    names, targets = [function_name(span.name) for span in spans], Targets()

    @cache
    def content(position: int) -> frozenset[int]:
        return frozenset(runs(code[spans[position].start : spans[position].end]))

    @cache
    def alike(first: int, second: int) -> float:
        shared = len(content(first) & content(second))
        score = 2 * shared / max(len(content(first)) + len(content(second)), 1)
        least = _FOR_KERNELS if is_kernel(first) and is_kernel(second) else _FOR_OTHERS
        return score if shared >= least.runs and score >= least.similarity else 0

    @cache
    def is_kernel(position: int) -> bool:
        return bool(_GRID_POSITION.search(code, spans[position].start, spans[position].end))

    pairs = [
        (first, second)
        for second in range(len(spans))
        for first in range(max(second - _NEIGHBOURS, 0), second)
        if _are_comparable(spans[first], spans[second])
        and name_relation(names[first], names[second], targets)
    ]
    return tuple(
        FunctionSet(tuple(spans[m].name for m in members), kind, score, len(content(members[0])))
        for members, kind, score in Grouper(names, alike, targets, _NEEDED).groups(pairs)
    )


def _are_comparable(first: _Span, second: _Span) -> bool:
    shorter, longer = sorted(span.end - span.start for span in (first, second))
    return 2 * shorter > longer and (first.end <= second.start or second.end <= first.start)


def is_certain(path: str) -> bool:
    """Whether layout alone tells the file's functions."""
    return language_of(path) == "python"


def defined_once(facts: Facts, path: str) -> frozenset[str]:
    """The names that a family could use for a function of this file."""
    from lockstep.source.reader import read_document

    try:
        document = read_document(facts, path)
    except UnreadableError:
        return frozenset()
    uses = Counter(function.short_name for function in document.functions)
    return frozenset(name for name, number in uses.items() if number == 1)


def _cut(code: str, language: Language) -> Iterator[_Span]:
    position = 0
    while head := _HEADS[language].search(code, position):
        if language == "python":
            position, dedent = head.end(), _dedent(len(head[1])).search(code, head.end())
            yield _Span(head[2], head.end(), dedent.start() if dedent else len(code))
        else:
            # Bodies are skipped: they are most of the text, and many lines in them look like heads.
            position = _body_end(code, head.end(), head[1])
            yield _Span(head[2], head.end(), position)


def _body_end(code: str, start: int, indent: str) -> int:
    """After the `}` that balances, or else the one that stands under the head."""
    depth = 0
    for found in _BRACE.finditer(code, start):
        depth += 1 if found[0] == "{" else -1
        # The branches of an `#if` may each open the same block.
        if depth == 0 or (found[0] == "}" and code.endswith(f"\n{indent}}}", 0, found.end())):
            return found.end()
    return len(code)


@cache
def _dedent(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]]")
