"""Sibling functions inside one file.

Parsing every file would take too long. So functions are first cut out by their layout, and a
file is parsed only if two of them look like siblings.
"""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.discover.grouping import Grouper
from lockstep.siblings.discover.model import Likely
from lockstep.siblings.discover.name_relations import (
    NEEDED,
    Targets,
    function_name,
    name_relation,
)
from lockstep.siblings.discover.sketch import runs
from lockstep.source.languages import Language, language_of
from lockstep.source.skim import LikelyFunction, likely_functions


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


def sibling_functions(code: str, language: Language) -> tuple[Likely, ...]:
    cut = list(likely_functions(code, language))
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
        Likely(tuple(spans[m].name for m in members), kind, score, len(content(members[0])))
        for members, kind, score in Grouper(names, alike, targets, _NEEDED).groups(pairs)
    )


def _are_comparable(first: LikelyFunction, second: LikelyFunction) -> bool:
    shorter, longer = sorted(span.end - span.start for span in (first, second))
    return 2 * shorter > longer and (first.end <= second.start or second.end <= first.start)


def is_certain(path: str) -> bool:
    """Whether layout alone tells the file's functions."""
    return language_of(path).is_indented


def defined_once(facts: Facts, path: str) -> frozenset[str]:
    """The names that a family could use for a function of this file."""
    from lockstep.source.reader import read_document

    try:
        document = read_document(facts, path)
    except UnreadableError:
        return frozenset()
    uses = Counter(function.short_name for function in document.functions)
    return frozenset(name for name, number in uses.items() if number == 1)
