"""Code that a change moved is ported whole or not at all: half of it runs twice, or never."""

from collections.abc import Sequence

from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.port.plan import PortBlockedError


def require_both_halves(comparison: Comparison, edits: Sequence[Edit]) -> None:
    source, ported = comparison.source, set(edits)
    functions = {source.function_of(edit) for edit in edits} - {None}
    for other in source.edits:
        if other in ported or source.function_of(other) not in functions:
            continue
        if comparison.matches[other].state == "ported":
            continue
        for edit in edits:
            if source.function_of(edit) is source.function_of(other) and (
                _moves(edit, other) or _moves(other, edit)
            ):
                target, line = source.after.member.target, other.statement.line
                raise PortBlockedError(
                    f"it is half of a move, whose other half is at line {line} of {target}"
                )


def _moves(gaining: Edit, losing: Edit) -> bool:
    """Whether code goes from one to the other, as a whole statement at one end at least."""
    for statement in (None if gaining.old else gaining.new, None if losing.new else losing.old):
        if statement and statement.kind == "simple" and len(statement.tokens) > 2:
            code = _joined(statement.tokens).removesuffix("; ")
            if _growth(code, gaining) > 0 > _growth(code, losing):
                return True
    return False


def _growth(code: str, edit: Edit) -> int:
    old, new = (_joined(side.tokens).count(code) if side else 0 for side in (edit.old, edit.new))
    return new - old


def _joined(tokens: Sequence[str]) -> str:
    return f" {' '.join(tokens)} "
