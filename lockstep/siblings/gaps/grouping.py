"""Which of the names that a sibling lacks belong to one feature."""

from collections.abc import Iterator, Mapping, Set

from lockstep.siblings.gaps.missing import MissingName
from lockstep.siblings.gaps.pairs import KernelPair
from lockstep.siblings.gaps.words import key_of, telling_roots

_MOSTLY = 0.6
_TELLING_START = 9


def grouped(pair: KernelPair, scores: Mapping[str, float]) -> Iterator[list[MissingName]]:
    """Each name that has a score leads a group, unless a better one has taken it along."""
    left = sorted(pair.missing, key=lambda m: (-scores.get(m.name, 0), -len(m.thread.work), m.name))
    crowded = pair.has.threads.crowded
    while left and left[0].name in scores:
        leader = left[0]
        kin = [one for one in left if _is_named_alike(leader, one)]
        named = {at for one in kin for at in one.thread.work} - crowded
        decided = {
            at for one in kin for first, last in one.thread.guards for at in range(first, last + 1)
        }
        taken = {one.name for one in kin}
        group = kin + [
            one
            for one in left
            if one.name in scores
            and one.name not in taken
            and _serves(one, leader, named, decided, crowded)
        ]
        yield group
        taken = {one.name for one in group}
        left = [one for one in left if one.name not in taken]


def _is_named_alike(leader: MissingName, other: MissingName) -> bool:
    if not leader.own_roots.isdisjoint(other.own_roots):
        return True
    if key_of(leader.name)[:_TELLING_START] == key_of(other.name)[:_TELLING_START]:
        return True
    roots = telling_roots(leader.name)
    return len(roots) > 1 and roots <= telling_roots(other.name)


def _serves(
    other: MissingName, leader: MissingName, named: Set[int], decided: Set[int], crowded: Set[int]
) -> bool:
    """Whether it is made from the leader, always goes with it, or is used under its guards."""
    thread = other.thread
    if thread.defined_at in named and not thread.takers:
        return True
    if len(thread.work) > 2 and thread.work == leader.thread.work:
        return True
    telling = [at for at in thread.work if at not in crowded or at in decided]
    inside = sum(at in named or at in decided for at in telling)
    return inside > 0 and inside >= _MOSTLY * len(telling)
