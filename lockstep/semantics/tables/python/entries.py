"""The entries of containers that may be only partly known."""

from typing import Any

from lockstep.semantics.tables.python.values import SCALARS, External, Maybe, Partial, Unknown

_COMPARABLE = SCALARS - {slice} | {frozenset, External}
_MOST_COMPARED = 2_000
_MOST_IN_DOUBT = 64


def by_key(entries: list[Any]) -> tuple[dict[Any, tuple[Any, Unknown | None]], list[Maybe]]:
    """A dict's entries as each key's value and doubt, and the one for any other keys."""
    known: dict[Any, tuple[Any, Unknown | None]] = {}
    gaps = []
    for entry in entries:
        if type(entry) is not Maybe:
            known[entry[0]] = entry[1], None
        elif entry.items:
            known[entry.items[0][0]] = entry.items[0][1], entry.cause
        else:
            gaps.append(entry)
    return known, gaps[:1]


def kind_of(value: Any) -> type:
    return value.kind if isinstance(value, Partial) else type(value)


def entries_of(value: Any) -> list[Any]:
    if isinstance(value, Partial):
        return list(value.entries)
    if isinstance(value, Unknown):
        return [Maybe(value)]
    return list(value.items() if isinstance(value, dict) else value)


def weaken(entry: Any, cause: Unknown) -> Maybe:
    return entry if type(entry) is Maybe else Maybe(cause, (entry,))


def same(one: Any, other: Any) -> bool:
    """Whether nothing could tell them apart. False where that would take long to find."""
    pending = [(one, other)]
    for _ in range(_MOST_COMPARED):
        if not pending:
            return True
        one, other = pending.pop()
        kind = type(one)
        if one is other:
            continue
        if kind is not type(other):
            return False
        if kind is tuple and len(one) == len(other):
            pending += zip(one, other, strict=True)
        elif kind not in _COMPARABLE or one != other:
            return False
    return False


def join_entries(
    left: list[Any], right: list[Any], cause: Unknown, widen: bool = False
) -> list[Any]:
    shared = 0
    while shared < min(len(left), len(right)) and same(left[shared], right[shared]):
        shared += 1
    rest = left[shared:] + right[shared:]
    ones, others = ([weaken(e, cause).items for e in side[shared:]] for side in (left, right))
    if len(ones) == len(others) and all(ones) and all(map(same, ones, others)):
        rest = left[shared:]
    if not rest or (len(rest) <= _MOST_IN_DOUBT and not widen):
        return left[:shared] + [weaken(entry, cause) for entry in rest]
    # Each join could double the entries, so one gap takes their place.
    if shared and type(left[shared - 1]) is Maybe and not left[shared - 1].items:
        shared, cause, rest = shared - 1, left[shared - 1].cause, [left[shared - 1], *rest]
    return [*left[:shared], Maybe(cause.derive(tuple(rest)))]


def outline(entries: list[Any]) -> list[int]:
    return [len(entry.items) if type(entry) is Maybe else -1 for entry in entries]
