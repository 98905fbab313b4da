"""Which of the names that a sibling lacks belong to one feature."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from lockstep.siblings.gaps.missing import MissingName
from lockstep.siblings.gaps.threads import Threads
from lockstep.siblings.gaps.words import Stem, key_of, stem_of, telling_roots

_OPERANDS = frozenset({"lhs", "rhs", "left", "right"})
_MOSTLY = 0.6
# `blocksparse` and `block_sparsity` agree this far, and `seqlen_q` and `seqlen_k` do not.
_TELLING_START = 9
# A statement with more names is a call that hands on unrelated things side by side.
_FEW_NAMES, _MANY_NAMES = 6, 12


class Companions(NamedTuple):
    namesakes: list[MissingName]
    """Those that are named after the leader, and itself."""
    helpers: list[MissingName]
    """The options that are made from those, always go with the leader, or work under its guards."""


def companions(
    leader: MissingName, others: Iterable[MissingName], options: Container[str], threads: Threads
) -> Companions:
    found = Companions([], [])
    rest = []
    for other in others:
        if _is_named_alike(leader, other) or _is_kin_under_guard(leader, other):
            found.namesakes.append(other)
        elif other.name in options:
            rest.append(other)
    named = {at for one in found.namesakes for at in one.thread.work}
    guards = (guard for one in found.namesakes for guard in one.thread.guards)
    decided = {at for first, last in guards for at in range(first, last + 1)}
    for other in rest:
        work, defined_at = other.thread.work, other.thread.defined_at
        telling = [at for at in work if at in decided or threads.widths[at] <= _MANY_NAMES]
        inside = sum(at in named or at in decided for at in telling)
        if (
            (defined_at in named and threads.widths[defined_at or 0] <= _FEW_NAMES)
            or (work[2:] and work == leader.thread.work)
            or inside >= max(_MOSTLY * len(telling), min(len(work), 2))
        ):
            found.helpers.append(other)
    return found


def _is_kin_under_guard(leader: MissingName, other: MissingName) -> bool:
    """A parameter that shares a word with the leader, and is used where that is on."""
    if not other.thread.takers or telling_roots(leader.name).isdisjoint(telling_roots(other.name)):
        return False
    guards = leader.thread.guards
    return any(first < at <= last for at in other.thread.work for first, last in guards)


def _is_named_alike(leader: MissingName, other: MissingName) -> bool:
    if not leader.own_roots.isdisjoint(other.own_roots):
        return True
    if key_of(leader.name)[:_TELLING_START] == key_of(other.name)[:_TELLING_START]:
        return True
    if _of_any_operand(leader.name) == _of_any_operand(other.name) != ():
        return True
    roots = telling_roots(leader.name)
    return len(roots) > 1 and roots <= telling_roots(other.name)


def _of_any_operand(name: str) -> Stem:
    """What `lhs_indices` and `rhs_indices` share. Empty for a name that is of no operand."""
    stem = stem_of(name)
    rest = tuple(word for word in stem if word not in _OPERANDS)
    return rest if rest != stem else ()
