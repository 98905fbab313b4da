"""Match two sequences: equal items first, then similar items inside the gaps."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count
from operator import ne

from rapidfuzz.distance import Indel, Levenshtein

Pairs = list[tuple[int, int]]
_Run = list[int]
"""Where some pairs in a row start on each side, and their number."""

_MAX_EXACT_CELLS = 25_000_000
_MAX_SCORED_CELLS = 40_000
_BAND = 40
_MAX_SLIDE = 50


def equal_pairs(first: Sequence[Hashable], second: Sequence[Hashable]) -> Pairs:
    """A longest common subsequence, in which matches cling to their neighbours."""
    if not any(map(ne, first, second)):
        return list(enumerate(range(min(len(first), len(second)))))
    a, b = _numbered(first, second)
    if len(a) * len(b) <= _MAX_EXACT_CELLS:
        return _gather(_common(a, b), a, b)
    anchors = _unique_anchors(a, b)
    pairs = list(anchors)
    for in_a, in_b in gaps(anchors, len(a), len(b)):
        inner = _common(a[in_a.start : in_a.stop], b[in_b.start : in_b.stop])
        pairs += _pairs_in([in_a.start + i, in_b.start + j, size] for i, j, size in inner)
    return sorted(pairs)


def gaps(pairs: Pairs, first_length: int, second_length: int) -> Iterator[tuple[range, range]]:
    """The ranges between pairs, where either side has something."""
    i = j = 0
    for next_i, next_j in (*pairs, (first_length, second_length)):
        if i < next_i or j < next_j:
            yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def slide_outwards(
    pairs: Pairs,
    items: tuple[Sequence[Hashable], Sequence[Hashable]],
    depths: tuple[Sequence[int], Sequence[int]],
) -> Pairs:
    """A block that one side inserts among similar blocks fits in several places: keep it whole."""
    slid = [list(pair) for pair in pairs]
    bounded = [[-1, -1], *slid, [len(items[0]), len(items[1])]]
    for at in range(1, len(bounded)):
        sizes = [bounded[at][side] - bounded[at - 1][side] - 1 for side in (0, 1)]
        if bool(sizes[0]) != bool(sizes[1]):
            side = int(sizes[1] > 0)
            _slide(bounded, at, side, items[side], [*depths[side], 0])
    return [(i, j) for i, j in slid]


def _slide(
    pairs: list[list[int]], at: int, side: int, items: Sequence[Hashable], depths: list[int]
) -> None:
    """Move the gap before `pairs[at]` to where its two ends are least deep."""
    start, stop = pairs[at - 1][side] + 1, pairs[at][side]
    shifts = [0]
    for step, first in ((-1, at - 1), (1, at)):
        for distance in range(min(stop - start, _MAX_SLIDE)):
            position = first + step * distance
            if not 0 < position < len(pairs) - 1:
                break
            pair = pairs[position]
            adjacent = [number + step * distance for number in pairs[first]] == pair
            if not adjacent or items[pair[side]] != items[pair[side] - step * (stop - start)]:
                break
            shifts.append(step * (distance + 1))
    best = min(shifts, key=lambda shift: depths[start + shift] + depths[stop + shift])
    for position in range(min(at, at + best), max(at, at + best)):
        pairs[position][side] += (stop - start) * (1 if best < 0 else -1)


def similarity(first: Sequence[str], second: Sequence[str]) -> float:
    """From 0 to 1: the share of tokens in a longest common subsequence."""
    if len(first) * len(second) > _MAX_EXACT_CELLS:
        return 2 * (Counter(first) & Counter(second)).total() / (len(first) + len(second))
    return Indel.normalized_similarity(first, second)


def best_pairs(in_a: range, in_b: range, score: Callable[[int, int], float]) -> Pairs:
    """The order-keeping pairs with the highest total score. A score of 0 never pairs."""
    wide = len(in_a) * len(in_b) > _MAX_SCORED_CELLS
    # A frontier of the best chains so far, by their last column: totals rise with the column.
    columns: list[int] = []
    chains: list[_Chain] = []
    for row, i in enumerate(in_a):
        middle = row * len(in_b) // len(in_a)
        extended = []
        for j in in_b[max(0, middle - _BAND) : middle + _BAND] if wide else in_b:
            if gain := score(i, j):
                before = bisect_left(columns, j)
                earlier = chains[before - 1] if before else None
                extended.append(_Chain(gain + (earlier.total if earlier else 0), i, j, earlier))
        for chain in extended:
            start = end = bisect_left(columns, chain.j)
            rival = start if start < len(columns) and columns[start] == chain.j else start - 1
            if rival >= 0 and chains[rival].total >= chain.total:
                continue
            while end < len(chains) and chains[end].total <= chain.total:
                end += 1
            columns[start:end], chains[start:end] = [chain.j], [chain]
    return _unwind(chains)


class _Chain:
    __slots__ = ("earlier", "i", "j", "total")

    def __init__(self, total: float, i: int, j: int, earlier: "_Chain | None") -> None:
        self.total, self.i, self.j, self.earlier = total, i, j, earlier


def _numbered(first: Sequence[Hashable], second: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    numbers: dict[Hashable, int] = {}
    unused = count()
    return list(map(numbers.setdefault, first, unused)), list(
        map(numbers.setdefault, second, unused)
    )


def _common(a: list[int], b: list[int]) -> list[_Run]:
    if len(a) * len(b) > _MAX_EXACT_CELLS:
        opcodes = Levenshtein.opcodes(a, b, score_hint=64)
    else:
        opcodes = Indel.opcodes(a, b)
    return [[block.a, block.b, block.size] for block in opcodes.as_matching_blocks() if block.size]


def _pairs_in(runs: Iterable[_Run]) -> Pairs:
    pairs: Pairs = []
    for i, j, size in runs:
        pairs += enumerate(range(j, j + size), i)
    return pairs


def _gather(runs: list[_Run], a: list[int], b: list[int]) -> Pairs:
    """Slide each run of matches up to a longer neighbouring run, where it fits there as well."""
    bounded = [[0, 0, 0], *runs, [len(a), len(b), 0]]
    for position in range(1, len(bounded) - 1):
        before, run, after = bounded[position - 1 : position + 2]
        start, size = (run[0], run[1]), run[2]
        spots = (before[0] + before[2], before[1] + before[2]), (after[0] - size, after[1] - size)
        for i, j in spots if start not in spots else ():
            if a[i : i + size] == a[start[0] : start[0] + size] == b[j : j + size]:
                run[:2] = i, j
                break
    return _pairs_in(runs)


def _unique_anchors(a: list[int], b: list[int]) -> Pairs:
    """The longest rising run of items that occur once on each side."""
    in_a, in_b = Counter(a), Counter(b)
    where = {item: j for j, item in enumerate(b) if in_b[item] == 1 == in_a[item]}
    columns: list[int] = []
    chains: list[_Chain] = []
    for i, j in ((i, where[item]) for i, item in enumerate(a) if item in where):
        length = bisect_left(columns, j)
        chain = _Chain(length, i, j, chains[length - 1] if length else None)
        columns[length : length + 1], chains[length : length + 1] = [j], [chain]
    return _unwind(chains)


def _unwind(chains: list[_Chain]) -> Pairs:
    pairs, link = [], chains[-1] if chains else None
    while link:
        pairs.append((link.i, link.j))
        link = link.earlier
    return pairs[::-1]
