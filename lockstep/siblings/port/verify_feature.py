"""Verify the port of a feature, by the checks of a change's port that need no earlier text."""

from collections import Counter
from collections.abc import Sequence

from lockstep.siblings.features.arguments import parameter_name
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.port import scopes
from lockstep.siblings.port.damage import half_written, missing_semicolon
from lockstep.siblings.port.feature_callees import fits
from lockstep.siblings.port.feature_names import names_written
from lockstep.siblings.port.feature_statements import carried
from lockstep.siblings.port.feature_writer import hunk_of
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.result import Result
from lockstep.siblings.port.verify_borrowed import require_not_borrowed
from lockstep.siblings.port.verify_text import require_same_reading
from lockstep.source.calls import calls, parameters
from lockstep.source.families.units import Unit
from lockstep.source.model import Statement


def require_whole_members(unit: Unit, gaps: list[MissingHunk]) -> None:
    for read in dict.fromkeys([unit, *(hunk_of(gap).alignment.a for gap in gaps)]):
        if damage := half_written(read):
            raise PortBlockedError(damage)
    for gap in gaps:
        for statement in carried(gap):
            if damage := missing_semicolon(hunk_of(gap).alignment.a, statement):
                raise PortBlockedError(damage)


def require_right(unit: Unit, gaps: list[MissingHunk], replacements: Sequence[Replacement]) -> None:
    for source in dict.fromkeys(hunk_of(gap).alignment.a for gap in gaps):
        own = (hunk for hunk in map(hunk_of, gaps) if hunk.alignment.a is source)
        require_same_reading(source, unit, (h.statements[0].start for h in own), replacements)
    result = _result(unit, replacements)
    _require_old_code_spared(result)
    _require_same_names(unit, gaps, result)
    for gap in (gap for gap in gaps if gap.kind == "parameter"):
        _require_read(gap, result)
    _require_fitting_calls(result)


def _result(unit: Unit, replacements: Sequence[Replacement]) -> Result:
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
    return Result(unit, replacements, removed, changed, set())


def _require_old_code_spared(result: Result) -> None:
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


def _require_same_names(unit: Unit, gaps: list[MissingHunk], result: Result) -> None:
    """Each name is the sibling's own to use, and is declared as surely as in the source."""
    wanted: dict[str, scopes.Declared] = {}
    for gap in gaps:
        alignment = hunk_of(gap).alignment
        for statement, ours in names_written(gap):
            aligned = alignment.aligned(statement.function)
            name = aligned.translate(ours)
            if name == ours and not any(name in other.names for other in gaps):
                require_not_borrowed(
                    name, alignment.a, unit, aligned if statement.function else None
                )
            if ours in scopes.variables(statement):
                declared = scopes.how_declared(ours, statement)
                wanted[name] = min(wanted.get(name, declared), declared)
    for new in result.reread.new.statements:
        old = result.then.get(new)
        if old and old.code == new.code:
            continue
        fresh = scopes.variables(new) - (scopes.variables(old) if old else set())
        for name in sorted(fresh.intersection(wanted)):
            if scopes.how_declared(name, new) < wanted[name]:
                where = "on every branch" if scopes.declarations(name, new) else "there"
                target = unit.member.target
                raise PortBlockedError(f"it uses {name}, which {target} does not declare {where}")


def _require_read(parameter: MissingHunk, result: Result) -> None:
    """An option that is taken and ignored is worse than one that is missing."""
    hunk, header = hunk_of(parameter), parameter.place and result.now.get(parameter.place)
    if not (hunk.argument and header and header.function and header.is_signature):
        return
    ours, language = hunk.statements[0], header.document.language
    name = parameter_name(hunk.argument, language)
    theirs, function = hunk.alignment.aligned(ours.function).translate(name), header.function
    if Counter(parameter_name(item, language) for item in parameters(function))[theirs] > 1:
        raise PortBlockedError(f"{function.short_name} would take {theirs} twice")
    if _reads(ours, name) and not _reads(header, theirs):
        raise PortBlockedError(
            f"{function.short_name} would take {theirs} and ignore it, as it has no counterpart"
            f" of the code that reads it in {hunk.alignment.a.member.target}"
        )


def _require_fitting_calls(result: Result) -> None:
    """A symbol may have taken the place of an argument that only the sibling passes."""
    changed = {old: new for old, new in result.now.items() if old.code != new.code}
    for old, new in changed.items():
        for name in (call.name.text for call in calls(old) if not old.is_signature):
            if _all_fit(old, name) and not _all_fit(new, name):
                raise PortBlockedError(f"the call on line {old.line} would not fit {name}")


def _all_fit(statement: Statement, name: str) -> bool:
    functions = statement.document.functions_named(name)
    own = (call for call in calls(statement) if call.name.text == name)
    return all(any(fits(call.arguments, function) for function in functions) for call in own)


def _reads(header: Statement, name: str) -> bool:
    """In its body, or in a constructor's list of initial values."""
    return header.tokens.count(name) > 1 or any(name in s.names for s in header.block)
