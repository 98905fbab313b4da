"""From similar pairs to sets of siblings, in which every member resembles every other."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from lockstep.discover.kinship import NEEDED, Kind, Name, Targets, kinship
from lockstep.discover.pairs import Pair

MAX_MEMBERS = 24
_SLACK = 0.1
_ACROSS_TARGETS: tuple[Kind, ...] = ("target", "shadow", "renamed")
_KINDS = list(NEEDED)

Alike = Callable[[int, int], float]


class Group(NamedTuple):
    members: tuple[int, ...]
    kind: Kind
    similarity: float
    """That of its least similar pair."""


class _Link(NamedTuple):
    kind: Kind
    similarity: float
    pair: Pair


def group(
    names: Sequence[Name], scored: Iterable[tuple[Pair, float]], alike: Alike, targets: Targets
) -> list[Group]:
    """A file may be in one set across targets, and in one of variants for its own target.

    Keeping the two apart stops a grid of targets, shapes and dtypes from becoming one set.
    """
    links = [
        _Link(kind, similarity, pair)
        for pair, similarity in scored
        if (kind := kinship(names[pair[0]], names[pair[1]], targets)) and similarity >= NEEDED[kind]
    ]
    links.sort(key=lambda link: (_KINDS.index(link.kind), -link.similarity, link.pair))
    across, variants = _Sets(names, alike, targets), _Sets(names, alike, targets)
    for link in links:
        if link.kind in _ACROSS_TARGETS:
            across.join(link)
        elif across.of(link.pair[0]) != across.of(link.pair[1]):
            variants.join(link)
    return [*across.groups(), *variants.groups()]


class _Sets:
    def __init__(self, names: Sequence[Name], alike: Alike, targets: Targets) -> None:
        self._names, self._alike, self._targets = names, alike, targets
        self._sets: dict[int, tuple[int, ...]] = {}
        self._kinds: dict[tuple[int, ...], Kind] = {}

    def of(self, member: int) -> tuple[int, ...]:
        return self._sets.get(member, (member,))

    def join(self, link: _Link) -> None:
        ours, theirs = map(self.of, link.pair)
        if ours == theirs or len(ours) + len(theirs) > MAX_MEMBERS:
            return
        if link.kind == "renamed" and self._share_a_target(ours, theirs):
            return
        floor = NEEDED[link.kind] - _SLACK
        if any(self._alike(a, b) < floor for a in ours for b in theirs):
            return
        joined = tuple(sorted(ours + theirs))
        self._sets.update(dict.fromkeys(joined, joined))
        self._kinds.pop(ours, None)
        self._kinds.pop(theirs, None)
        self._kinds[joined] = link.kind

    def groups(self) -> list[Group]:
        return [
            Group(members, kind, min(self._alike(*pair) for pair in combinations(members, 2)))
            for members, kind in self._kinds.items()
        ]

    def _share_a_target(self, ours: tuple[int, ...], theirs: tuple[int, ...]) -> bool:
        first, second = (
            {self._targets.among(self._names[member].words) for member in side}
            for side in (ours, theirs)
        )
        return bool(first & second)
