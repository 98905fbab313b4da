"""Which missed ports tend to hurt most."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lockstep.changes.edits import Edit


class Risk(NamedTuple):
    rank: int
    kind: str
    impact: str


BARRIER = Risk(4, "a barrier or fence", "Threads may race there, and give wrong results at random.")
_BOUND = Risk(3, "a bounds check", "It may read or write out of bounds at some sizes.")
_WIDTH = Risk(3, "a wider integer", "Offsets may overflow there on large inputs.")
_FINITE = Risk(2, "a NaN check", "Results may differ there on NaN or infinity.")
_PLAIN = Risk(0, "a change", "If the change is a fix, the fault is still there.")

_BARRIER = re.compile(r"sync(?!\w*_str)|barrier|fence|(?:\b|_)wait|arrive|\bbar\b|atomic", re.I)
_WIDE = re.compile(r"(?:u?int|[iu])64|\bs?size_t\b|\blong\b|ptrdiff_t|\busize\b|\d[uU]?LL\b", re.I)
_NOT_FINITE = re.compile(r"is_?(?:nan|inf|finite)|\b(?:nan|inf|infinity)\b", re.I)
_LIMITS = frozenset({"<", "<=", ">", ">=", "min", "max", "clamp", "mask"})
_CONDITIONS = frozenset({"if", "elif", "while", "for", "assert"})


def riskiest(edits: Iterable[Edit]) -> Risk:
    return max(map(risk_of, edits), key=lambda risk: risk.rank, default=_PLAIN)


def risk_of(edit: Edit) -> Risk:
    changed = (*edit.gained, *edit.lost)
    names = " ".join(word for word in edit.gained if word[-1] not in "\"'")
    called = (a for a, b in zip(changed, changed[1:], strict=False) if b in ("(", "<"))
    if any(_BARRIER.search(name.replace("async", "")) for name in called):
        return BARRIER
    if edit.old and _WIDE.search(names):
        return _WIDTH
    if _NOT_FINITE.search(names):
        return _FINITE
    first = edit.statement.tokens[0]
    tests = first in _CONDITIONS and (edit.old is not None or first != "for")
    limits = _LIMITS.intersection(edit.gained)
    return _BOUND if limits and (tests or any(map(str.isalpha, limits))) else _PLAIN
