"""Which missed ports tend to hurt most."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.siblings.changes.edits import Edit
from lockstep.source.model import Statement


class Risk(NamedTuple):
    rank: int
    phrase: str
    """Stands before the name of the member that was edited."""
    impact: str


BARRIER = Risk(
    4, "a barrier change in", "Threads may race there, and give wrong results at random."
)
_BOUND = Risk(3, "a bounds check in", "It may read or write out of bounds at some sizes.")
_WIDTH = Risk(3, "a wider integer in", "Offsets may overflow there on large inputs.")
_FINITE = Risk(2, "a NaN check in", "Results may differ there on NaN or infinity.")
_PLAIN = Risk(0, "a change to", "If the change is a fix, the fault is still there.")

_EDITS_PER_RISK = 4
_BARRIER = re.compile(r"sync(?!\w*_str)|barrier|fence|(?:\b|_)wait|arrive|\bbar\b|atomic", re.I)
WIDE = re.compile(r"(?:u?int|[iu])64|\bs?size_t\b|\blong\b|ptrdiff_t|\busize\b|\d[uU]?LL\b", re.I)
_MEETING = re.compile(
    r"sync_?(?:threads|warp)|(?:barrier|bar)(?:_cta)?[._]sync|(?<![\w.])(?:s_)?(?:sync|barrier)\b"
    r"|_s_barrier|block_sync|arrive_and_wait"
)
_NOT_FINITE = re.compile(r"is_?(?:nan|inf|finite)|\b(?:nan|inf|infinity)\b", re.I)
_COMPARISONS = frozenset({"<", "<=", ">", ">="})
_CLAMPS = frozenset({"min", "clamp", "mask"})
_CONDITIONS = frozenset({"if", "elif", "while", "for", "assert"})


def riskiest(edits: Sequence[Edit]) -> Risk:
    """A large rewrite holds some of everything, and is about none of it."""
    risks = [risk_of(edit) for edit in edits]
    risky = [risk for risk in risks if risk.rank]
    if len(risky) * _EDITS_PER_RISK < len(risks):
        return _PLAIN
    return max(risky, key=lambda risk: risk.rank, default=_PLAIN)


def risk_of(edit: Edit) -> Risk:
    changed = (*edit.gained, *edit.lost) or edit.new_words
    names = " ".join(word for word in edit.gained if word[-1] not in "\"'")
    called = (a for a, b in itertools.pairwise(changed) if b in ("(", "<"))
    assembly = (word for word in changed if word[-1] == '"' and edit.is_whole)
    named = (*called, *(assembly if "asm" in edit.statement.tokens[0] else ()))
    if any(_BARRIER.search(name.replace("async", "")) for name in named):
        return BARRIER
    if edit.old and WIDE.search(names):
        return _WIDTH
    if _NOT_FINITE.search(names):
        return _FINITE
    return _BOUND if _limits_a_value(edit) else _PLAIN


def ordering_of(statement: Statement) -> str | None:
    """`block` or `warp`, if it is a call that makes all such threads meet."""
    if "=" in statement.tokens or "(" not in statement.tokens:
        return None
    calls = (a for a, b in itertools.pairwise(statement.tokens) if b == "(")
    text = " ".join(statement.tokens if "asm" in statement.tokens[0] else calls).lower()
    if not _MEETING.search(text):
        return None
    return "warp" if "warp" in text else "block"


def _limits_a_value(edit: Edit) -> bool:
    words = edit.new_words
    is_test = bool(words) and words[0] in _CONDITIONS and not (edit.is_whole and words[0] == "for")
    for at in (at for token_edit in edit.token_edits for at in token_edit.new):
        # `if stages > 1` picks a variant, while `if row < rows` guards an access.
        is_setting = edit.is_whole and "".join(words[at + 1 : at + 2]).isdigit()
        if words[at] in _CLAMPS or (is_test and words[at] in _COMPARISONS and not is_setting):
            return True
    return False
