"""From similar pairs to sets of siblings, in which every member resembles every other."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from lockstep.siblings.discover.name_relations import (
    ACROSS_TARGETS,
    NEEDED,
    Kind,
    NameWords,
    Targets,
    name_relation,
)
from lockstep.siblings.discover.pairs import Pair

MAX_MEMBERS = 24
_SLACK = 0.1
_KINDS = list(NEEDED)


class Group(NamedTuple):
    members: tuple[int, ...]
    kind: Kind
    similarity: float
    """The similarity of its least similar pair."""


class _Link(NamedTuple):
    kind: Kind
    similarity: float
    pair: Pair


class Grouper(NamedTuple):
    names: Sequence[NameWords]
    """Members are positions in it."""
    alike: Callable[[int, int], float]
    targets: Targets
    needed: Mapping[Kind, float]
    """The similarity that each kind takes."""

    def groups(self, pairs: Iterable[Pair], forks: Iterable[Pair] = ()) -> list[Group]:
        """A file may be in one set across targets, and in one of variants for its own target.

        Keeping the two apart stops a grid of targets, shapes and dtypes from becoming one set.
        """
        links = [_Link(k, self.alike(*pair), pair) for pair in pairs if (k := self._kind(*pair))]
        links += (_Link("fork", self.alike(*pair), pair) for pair in forks)
        links = [link for link in links if link.similarity >= self.needed[link.kind]]
        links.sort(key=lambda link: (_KINDS.index(link.kind), -link.similarity, link.pair))
        across: dict[int, Group] = {}
        variants: dict[int, Group] = {}
        for link in links:
            first, second = link.pair
            if second not in _members(across, first):
                self._join(across if link.kind in ACROSS_TARGETS else variants, link)
        return list(dict.fromkeys([*across.values(), *variants.values()]))

    def _join(self, sets: dict[int, Group], link: _Link) -> None:
        ours, theirs = (_members(sets, member) for member in link.pair)
        if ours == theirs or len(ours) + len(theirs) > MAX_MEMBERS:
            return
        if link.kind == "renamed" and not self._fills_a_gap(ours, theirs):
            return
        if all(self._fit_together(a, b, link.kind) for a in ours for b in theirs):
            members = tuple(sorted(ours + theirs))
            least = min(self.alike(*pair) for pair in combinations(members, 2))
            sets.update(dict.fromkeys(members, Group(members, link.kind, least)))

    def _fit_together(self, first: int, second: int, joined_as: Kind) -> bool:
        """Two variants of one file need not be variants of each other."""
        kind = joined_as if joined_as in ACROSS_TARGETS else self._kind(first, second)
        return kind is not None and self.alike(first, second) >= self.needed[kind] - _SLACK

    def _fills_a_gap(self, ours: tuple[int, ...], theirs: tuple[int, ...]) -> bool:
        """A file without a namesake may stand in for a target that the others lack."""
        first, second = (
            {self.targets.among(self.names[member].words) for member in side}
            for side in (ours, theirs)
        )
        return min(len(ours), len(theirs)) == 1 and not first & second

    def _kind(self, first: int, second: int) -> Kind | None:
        return name_relation(self.names[first], self.names[second], self.targets)


def _members(sets: dict[int, Group], member: int) -> tuple[int, ...]:
    return sets[member].members if member in sets else (member,)
