"""Verify the port of a feature. It has no edits to compare with, but must spare the old code."""

from collections.abc import Sequence

from lockstep.siblings.port import scopes
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.result import Result
from lockstep.source.families.units import Unit
from lockstep.source.model import Statement


def require_harmless(unit: Unit, replacements: Sequence[Replacement]) -> None:
    old = unit.document
    removed, changed = set[Statement](), set[Statement]()
    for start, end, *_ in replacements:
        near = old.statement_at(start)
        for statement in old.statements[near.index if near else 0 :]:
            if statement.start > end:
                break
            if start <= statement.start and statement.end < end:
                removed.add(statement)
            elif start <= statement.end:
                changed.add(statement)
    result = Result(unit, replacements, removed, changed, set())
    for statement in result.reguarded():
        gained, lost = result.change_of_guards(statement)
        # A feature may put a branch of its own into a chain, ahead of the old ones.
        if any(holds or guard in result.then for guard, holds in gained | lost):
            raise PortBlockedError(f"it would put line {statement.line} under other guards")
    for statement, name in result.weakened():
        raise PortBlockedError(f"line {statement.line} would lack {name} on some branch")
    for new in (s for s in result.reread.new.statements if s not in result.then):
        for name in sorted(scopes.introduced(new)):
            if any(rival in result.then for rival in scopes.rivals(name, new)):
                raise PortBlockedError(f"it would declare {name} twice")
