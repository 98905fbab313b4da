"""Each statement of a port has to run when the source's does, and each old one when it did."""

from collections.abc import Callable, Iterable
from itertools import takewhile

from lockstep.siblings.port.guards import Guard, guards, is_annotation
from lockstep.siblings.port.plan import PortBlockedError
from lockstep.siblings.port.ported_change import PortedChange
from lockstep.source.model import Statement


def require_same_guards(port: PortedChange) -> None:
    for new in port.added:
        _require_placed(port, new)
    for theirs in port.result.reguarded():
        _require_reason(port, theirs)
    _require_moved_along(port)
    _require_whole_blocks(port)


def _require_placed(port: PortedChange, new: Statement) -> None:
    result, line = port.added[new], _line(port, new)
    earlier, later = _neighbour(port, new, -1), _neighbour(port, new, 1)
    if new.function and port.source.function_then(new.function):
        first, last = (s and s.function is new.function and port.image(s) for s in (earlier, later))
        if (first and first.index > result.index) or (last and last.index < result.index):
            raise PortBlockedError(f"{port.target} has the code around {line} in another order")
    # Where the two differed already around this place, the new statement differs likewise.
    hosts = [guard for guard, holds in guards(new) if holds and port.image(guard)]
    usual = set().union(*(_differences(port, host) for host in hosts))
    around = [_differences(port, s) if s else set() for s in (earlier, later)]
    usual |= around[0] & around[1]
    unusual = _differences(port, new) - usual
    if any(side == "source" for side, _ in _differences(port, new) - usual):
        # Each has a guard of its own here, such as the test for its instruction set.
        for differences in around:
            if unusual <= differences and {side for side, _ in unusual} == {"source", "sibling"}:
                return
    if unusual:
        raise PortBlockedError(f"{line} would be under other guards in {port.target}")


def _differences(port: PortedChange, new: Statement) -> set[tuple[str, Guard]]:
    """The guards that only the source's statement has, and those that only the result's has."""
    result = port.image(new)
    assert result
    found, theirs = set[tuple[str, Guard]](), set(guards(result))
    for guard, holds in guards(new):
        image = port.image(guard)
        if image and (image, holds) in theirs:
            theirs.remove((image, holds))
        elif image:
            found.add(("missing", (guard, holds)))
        elif not is_annotation(guard):
            found.add(("source", (guard, holds)))
    return found | {("sibling", guard) for guard in theirs}


def _neighbour(port: PortedChange, new: Statement, step: int) -> Statement | None:
    """The nearest old statement that the result has too."""
    statements, unit = new.document.statements, port.source.after
    end = len(statements) if step > 0 else -1
    outwards = takewhile(unit.holds, (statements[at] for at in range(new.index, end, step)))
    near = takewhile(lambda s: s.function is new.function or s.depth <= new.depth, outwards)
    old = (s for s in near if s not in port.added and not is_annotation(s))
    return next(filter(port.image, old), None)


def _require_reason(port: PortedChange, theirs: Statement) -> None:
    """An old statement's guards may change only as those of the source's version did."""
    gained, lost = port.result.change_of_guards(theirs)
    origin = port.origin(theirs)
    for old in [origin] if origin else port.stand_ins(theirs):
        if new := port.source.now(old):
            may_gain, may_lose = _change_in_source(port, old, new)
            if gained <= _with_earlier_arms(may_gain) and lost <= _with_earlier_arms(may_lose):
                return
    if origin or theirs.kind == "directive":
        raise PortBlockedError(f"it would put line {theirs.line} under other guards")
    raise PortBlockedError(
        f"it would put line {theirs.line}, {port.target}'s own, under other guards"
    )


def _with_earlier_arms(found: set[Guard]) -> set[Guard]:
    """The sibling's chain of `else if`s may have more arms than the source's."""
    return found | {arm for guard, holds in found if holds for arm in guards(guard) if not arm[1]}


def _change_in_source(
    port: PortedChange, old: Statement, new: Statement
) -> tuple[set[Guard], set[Guard]]:
    """The guards that it gained and lost, as the result's."""

    def image_then(guard: Statement) -> Statement | None:
        theirs = port.comparison.counterpart(guard) if port.source.before.holds(guard) else None
        return theirs and port.result.now.get(theirs, theirs)

    before, after = _images(guards(old), image_then), _images(guards(new), port.image)
    return after - before, before - after


def _images(found: Iterable[Guard], image: Callable[[Statement], Statement | None]) -> set[Guard]:
    return {(theirs, holds) for guard, holds in found if (theirs := image(guard))}


def _require_moved_along(port: PortedChange) -> None:
    """What these edits put under a guard in the source, or took out of one, has to follow."""
    ours = [s for edit in port.edits for s in (edit.old, edit.new) if s]
    moved = {
        edit.new for edit in port.edits if edit.old and edit.new and _is_moved(edit.old, edit.new)
    }
    edited = {s.opener if s.kind == "close" else s for s in ours if s.kind != "simple"}
    edited |= {s.opener for s in ours}
    for new in port.nearby if edited - {None} or moved else ():
        old = port.source.then(new)
        if old and _is_unmoved(port, old, new):
            continue
        touched = {guard for side in (old, new) if side for guard, _ in guards(side)}
        if new in port.added or (new not in moved and edited.isdisjoint(touched)):
            continue
        if result := port.image(new):
            gained, lost = (
                _change_in_source(port, old, new)
                if old
                else (_images(guards(new), port.added.get), set())
            )
            if not gained <= guards(result) or not lost.isdisjoint(guards(result)):
                raise PortBlockedError(f"{_line(port, new)} would be under other guards there")
    for new in port.added:
        if (inner := _first_under(new)) and not _first_under(port.added[new]):
            raise PortBlockedError(f"it would leave out {_line(port, inner)}, and empty its branch")


def _is_moved(old: Statement, new: Statement) -> bool:
    return old.depth != new.depth or old.tokens[0] != new.tokens[0]


def _is_unmoved(port: PortedChange, old: Statement, new: Statement) -> bool:
    then, holds = port.source.then, port.source.after.holds
    ours = {guard for guard in guards(old) if port.source.before.holds(guard[0])}
    return ours == {(then(guard), way) for guard, way in guards(new) if holds(guard)}


def _first_under(guard: Statement) -> Statement | None:
    first = guard.neighbour(1)
    is_under = first and first.kind != "close" and guard in (first.parent, first.branch)
    return first if is_under else None


def _require_whole_blocks(port: PortedChange) -> None:
    """A block that opens and closes on one branch in both members has to in the result."""
    sources = {result: new for new, result in port.added.items()}
    for header in port.result.reread.new.statements:
        if _straddles(header):
            theirs = port.result.then.get(header)
            old = theirs and port.origin(theirs)
            new = sources.get(header) or (old and port.source.now(old))
            if not any(side and _straddles(side) for side in (theirs, new)):
                raise PortBlockedError("a block would start and end on different `#if` branches")


def _straddles(header: Statement) -> bool:
    last = header.block_end
    return last.kind == "close" and last.opener is header and last.branch is not header.branch


def _line(port: PortedChange, new: Statement) -> str:
    return f"line {new.line} of {port.source.after.member.target}"
