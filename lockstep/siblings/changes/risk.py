"""Which missed ports tend to hurt most."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.token_edits import TokenEdit
from lockstep.siblings.changes.vocabulary import tests_platform
from lockstep.source.model import Statement


class Risk(NamedTuple):
    rank: int
    phrase: str
    """What the edit is, in a headline."""
    impact: str


BARRIER = Risk(4, "the barrier change", "Threads may race there, and give wrong results at random.")
_BOUND = Risk(3, "the bounds check", "It may read or write out of bounds at some sizes.")
_WIDTH = Risk(3, "the wider integer", "Offsets may overflow there on large inputs.")
_FINITE = Risk(2, "the NaN check", "Results may differ there on NaN or infinity.")
_START = Risk(2, "the initial value", "It may read memory that was never set.")
_RESULT = Risk(2, "the check of a result", "A failure may go unnoticed there.")
_PLAIN = Risk(0, "the edit", "If the change is a fix, the fault is still there.")

_EDITS_PER_RISK = 4
_BARRIER = re.compile(r"sync(?!\w*_str)|barrier|fence|(?:\b|_)wait|arrive|\bbar\b|atomic", re.I)
_EXCHANGE = re.compile(r"(?:any|all|ballot|shfl|match|reduce|mma|matrix)(?:_[a-z]+)?_sync$")
"""These compute a value across a warp, and order no memory."""
WIDE = re.compile(r"(?:u?int|[iu])64|\bs?size_t\b|\blong\b|ptrdiff_t|\busize\b|\d[uU]?LL\b", re.I)
_MEETING = re.compile(
    r"sync_?(?:threads|warp)|(?:barrier|bar)(?:_cta)?[._]sync|(?<![\w.])(?:s_)?(?:sync|barrier)\b"
    r"|_s_barrier|block_sync|arrive_and_wait"
)
_NOT_FINITE = re.compile(r"is_?(?:nan|inf|finite)|\b(?:nan|inf|infinity)\b", re.I)
_CHECKS = re.compile(r"check|assert|try|safe_?call", re.I)
_VERSIONS = frozenset({"cc", "sm", "major", "minor", "sm_version", "sm_major", "cc_major"})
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


def is_barrier(name: str) -> bool:
    return bool(_BARRIER.search(name.replace("async", "")))


def risk_of(edit: Edit) -> Risk:
    changed = (*edit.gained, *edit.lost) or edit.new_words
    names = " ".join(word for word in edit.gained if word[-1] not in "\"'")
    called = (a for a, b in itertools.pairwise(changed) if b in ("(", "<"))
    assembly = (word for word in changed if word[-1] == '"' and edit.is_whole)
    named = (*called, *(assembly if "asm" in edit.statement.tokens[0] else ()))
    if any(is_barrier(name) and not _EXCHANGE.search(name) for name in named):
        return BARRIER
    if edit.old and any(_widens(edit, each) for each in edit.token_edits):
        return _WIDTH
    if _NOT_FINITE.search(names):
        return _FINITE
    if _limits_a_value(edit):
        return _BOUND
    if _checks_a_result(edit):
        return _RESULT
    return _START if _sets_a_start(edit) else _PLAIN


def ordering_of(statement: Statement) -> str | None:
    """`block` or `warp`, if it is a call that makes all such threads meet."""
    if "=" in statement.tokens or "(" not in statement.tokens:
        return None
    calls = (a for a, b in itertools.pairwise(statement.tokens) if b == "(")
    text = " ".join(statement.tokens if "asm" in statement.tokens[0] else calls).lower()
    if not _MEETING.search(text):
        return None
    return "warp" if "warp" in text else "block"


def _widens(edit: Edit, token_edit: TokenEdit) -> bool:
    """One more parameter of a wide type makes no value wider, and a constant cannot overflow."""
    if edit.statement.kind == "simple" and "constexpr" in edit.new_words:
        return False
    words = [word for word in edit.inserted(token_edit) if word[-1] not in "\"'"]
    is_declaration = any(WIDE.search(a) and b.isidentifier() for a, b in itertools.pairwise(words))
    return bool(WIDE.search(" ".join(words))) and not (is_declaration and "," in words)


def _limits_a_value(edit: Edit) -> bool:
    words = edit.new_words
    if (
        edit.new
        and words[0] in _CONDITIONS
        and (tests_platform(edit.new) or edit.new.names & _VERSIONS)
    ):
        return False
    is_test = bool(words) and words[0] in _CONDITIONS and not (edit.is_whole and words[0] == "for")
    for at in (at for token_edit in edit.token_edits for at in token_edit.new):
        # `if stages > 1` picks a variant, while `if row < rows` guards an access.
        is_setting = edit.is_whole and "".join(words[at + 1 : at + 2]).isdigit()
        if words[at] in _CLAMPS and words[at] not in edit.lost:
            return True
        if is_test and words[at] in _COMPARISONS and not is_setting and _compares(edit, at):
            return True
    return False


def _compares(edit: Edit, at: int) -> bool:
    """The angles of a template are written without a space before them."""
    assert edit.new
    code, start = edit.new.document.code, edit.new.spelled[at].start
    return code[start - 1].isspace() or not {"<", ">"} <= set(edit.new_words)


def _checks_a_result(edit: Edit) -> bool:
    """A bare call is now inside a macro that tests what it returns."""
    old, new = edit.old_words, edit.new_words
    return bool(old and new) and new[2:-2] == old[:-1] and bool(_CHECKS.search(new[0]))


def _sets_a_start(edit: Edit) -> bool:
    """A declaration gains a value, or new memory is now zeroed."""
    if edit.is_whole:
        return False
    if edit.lost:
        return "empty" in "".join(edit.lost) and "zeros" in "".join(edit.gained)
    is_declared = edit.statement.kind == "simple" and not {"=", "("} & set(edit.old_words)
    return is_declared and edit.gained[:1] in (("=",), ("{",))
