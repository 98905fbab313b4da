"""The source cannot show where its code belongs among code that only the sibling has."""

from collections.abc import Iterator

from lockstep.siblings.changes.risk import BARRIER, is_barrier, risk_of
from lockstep.siblings.port import scopes
from lockstep.siblings.port.guards import is_annotation
from lockstep.siblings.port.plan import PortBlockedError
from lockstep.siblings.port.ported_change import PortedChange
from lockstep.source.calls import calls
from lockstep.source.locals import bound_names
from lockstep.source.model import Statement

_LEAVES = frozenset({"return", "break", "continue", "raise", "throw", "goto"})


def require_known_order(port: PortedChange) -> None:
    for edit in port.edits:
        result = port.added.get(edit.statement)
        if not result or not result.function or port.source.is_of_whole_function(edit):
            continue
        for own in _own_beside(port, result):
            if risk_of(edit) is BARRIER or _depend(result, port.result.now[own]):
                raise PortBlockedError(
                    f"{port.target} has code of its own there, and order matters"
                )
    _require_free_moves(port)


def _own_beside(port: PortedChange, result: Statement) -> Iterator[Statement]:
    """The sibling's own statements that it could as well have gone before or after."""
    then, statements = port.result.then, result.document.statements
    host = next((header for header in result.ancestors() if header in then), None)
    inside = range(host.index + 1, host.last + 1) if host else range(len(statements))
    for step in (-1, 1):
        at = result.index + step
        while at in inside:
            old, at = then.get(statements[at]), at + step
            if old and not is_annotation(old):
                if old.kind == "directive" or not _is_own(port, old):
                    break
                yield old


def _is_own(port: PortedChange, theirs: Statement) -> bool:
    return not (port.origin(theirs) or port.stand_ins(theirs))


def _require_free_moves(port: PortedChange) -> None:
    edits = set(port.edits).intersection(port.source.moves)
    arrived = {e.new.tokens: port.added[e.new] for e in edits if e.new and e.new in port.added}
    for edit in (edit for edit in port.edits if edit in edits and edit.old):
        theirs, moved = (
            port.comparison.matches[edit].counterpart,
            arrived.get(edit.statement.tokens),
        )
        if not (theirs and moved):
            continue
        passed = [
            old
            for old in scopes.outermost(theirs)
            if (new := port.result.now.get(old))
            if (old.index < theirs.index) != (new.index < moved.index)
        ]
        # One that moves down looks the same as the others moving up, so any may be what moved.
        for own in (old for old in passed if _is_own(port, old)):
            if any(_depend(other, own) for other in (theirs, *passed) if other is not own):
                target = port.target
                raise PortBlockedError(f"it would move code past line {own.line}, {target}'s own")


def orders_others(statement: Statement) -> bool:
    """Whether it is a barrier or an exit, so that no statement can pass it unharmed."""
    called = (call.name.text for call in calls(statement) if not statement.is_signature)
    return not _LEAVES.isdisjoint(statement.names) or any(map(is_barrier, called))


def _depend(ours: Statement, theirs: Statement) -> bool:
    """Whether one may skip the other, or changes a variable of the other's."""
    shared = ours.names & _updated(theirs) or theirs.names & _updated(ours)
    return bool(shared) or not _LEAVES.isdisjoint(ours.names | theirs.names)


def _updated(statement: Statement) -> set[str]:
    """The variable that it gives a new value, or an element of, without declaring it."""
    tokens = statement.tokens
    if statement.kind != "simple" or len(tokens) < 2:
        return set()
    if tokens[0] in ("++", "--"):
        return {tokens[1]}
    is_update = tokens[1] in scopes.UPDATES or (
        tokens[1] == "[" and not scopes.UPDATES.isdisjoint(tokens)
    )
    is_first_value = tokens[0] in bound_names(statement) and not scopes.declarations(
        tokens[0], statement
    )
    return {tokens[0]} if is_update and not is_first_value else set()
