"""Each name in a port has to mean what it means in the source, and each old one what it meant."""

from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.port import scopes
from lockstep.siblings.port.plan import PortBlockedError
from lockstep.siblings.port.ported_change import PortedChange
from lockstep.source.calls import calls, parameters
from lockstep.source.locals import bound_names
from lockstep.source.model import Function, Statement


def require_same_names(port: PortedChange) -> None:
    written = {edit: theirs for theirs, edit in port.changed.items()}
    for edit in port.edits:
        theirs = written.get(edit)
        result = port.result.now[theirs] if theirs else edit.new and port.added.get(edit.new)
        if result:
            _require_declared(port, edit, theirs, result)
            _require_unclaimed(port, edit, theirs, result)
        if theirs and result and theirs.is_signature and result.is_signature:
            _require_callers_served(port, theirs, result)
    for theirs, name in port.result.weakened():
        if not _is_as_weak_in_source(port, theirs, name):
            raise PortBlockedError(f"{port.target} still uses {name} on line {theirs.line}")


def _require_declared(
    port: PortedChange, edit: Edit, theirs: Statement | None, result: Statement
) -> None:
    translate, new = port.translator(edit), edit.statement
    fresh = scopes.variables(result) - (scopes.variables(theirs) if theirs else set())
    for ours in sorted(scopes.variables(new)):
        if (name := translate(ours)) not in fresh:
            continue
        declared = scopes.declarations(ours, new)
        if not declared:
            continue
        seen = scopes.declarations(name, result)
        if not seen and _is_from_elsewhere(port, name, declared[0], result):
            continue
        if scopes.how_declared(name, result) < scopes.how_declared(ours, new):
            where = "on every branch" if seen else "there"
            raise PortBlockedError(f"it uses {name}, which {port.target} does not declare {where}")
        if any(_is_only_a_namesake(port, declaration) for declaration in declared):
            raise PortBlockedError(f"{port.target} has its own {name} already")
        meant = [image for image in map(port.image, declared) if image]
        if any(name in bound_names(image) for image in meant) and set(meant).isdisjoint(seen):
            raise PortBlockedError(f"{port.target} has another {name} there")


def _is_only_a_namesake(port: PortedChange, declaration: Statement) -> bool:
    """Whether a new variable is not ported, since the sibling has long had another of its name."""
    if not declaration.function or declaration in port.added or port.source.then(declaration):
        return False
    theirs = port.comparison.in_sibling(declaration)
    was_there = theirs and port.comparison.sibling.then(theirs)
    return bool(was_there) and not port.comparison.now.is_shared(declaration)


def _is_from_elsewhere(port: PortedChange, name: str, ours: Statement, user: Statement) -> bool:
    """Whether the sibling uses it without declaring it, as it would a field or a header's name."""
    old = port.result.reread.old
    is_local = ours.function is not None and name not in scopes.introduced(ours) - bound_names(ours)
    if is_local:
        statements = [port.result.then.get(s) for s in scopes.outermost(user)]
    else:
        statements = [*old.statements] if name in old.names else []
    users = [s for s in statements if s and name in s.code and name in s.names]
    if any(name in scopes.declares(s) for s in users):
        return False
    return any(name in scopes.variables(s) for s in users)


def _require_unclaimed(
    port: PortedChange, edit: Edit, theirs: Statement | None, result: Statement
) -> None:
    """A name that the source brings in may be one that the sibling has another use for."""
    translate, new = port.translator(edit), edit.statement
    fresh = scopes.declares(result) - (scopes.declares(theirs) if theirs else set())
    for ours in sorted(scopes.declares(new)):
        if (name := translate(ours)) not in fresh:
            continue
        if len(scopes.rivals(name, result)) > len(scopes.rivals(ours, new)) or (
            _is_new_name(port, ours, new) and _is_taken(port, name, new, result)
        ):
            raise PortBlockedError(f"{port.target} has its own {name} already")


def _is_new_name(port: PortedChange, name: str, new: Statement) -> bool:
    function = new.function if name in bound_names(new) else None
    if function is None:
        return name not in port.source.before.document.names and new.kind != "import"
    earlier = port.source.function_then(function)
    return earlier is not None and not any(name in s.names for s in earlier.statements)


def _is_taken(port: PortedChange, name: str, new: Statement, result: Statement) -> bool:
    """By an old statement that is not one which the sibling has ported already."""
    ported = {port.image(s) for s in port.nearby if not port.source.then(s)}
    ported |= {port.image(edit.new) for edit in port.source.edits if edit.new in port.nearby}
    scope = scopes.outermost(result) if name in bound_names(result) and result.function else None
    for statement in scope or result.document.statements:
        if statement in port.result.then and statement not in ported and name in statement.names:
            if name in scopes.variables(statement) and result in scopes.declarations(
                name, statement
            ):
                return True
            if name in scopes.introduced(statement) and statement.parent is result.parent:
                return True
    return False


def _require_callers_served(port: PortedChange, theirs: Statement, result: Statement) -> None:
    """The sibling may call a function where the source does not."""
    assert theirs.function and result.function
    name, before, after = (
        theirs.function.short_name,
        arity(theirs.function),
        arity(result.function),
    )
    old = port.result.reread.old
    for statement in old.statements if not set(before) <= set(after) else ():
        if name not in statement.code or statement.is_signature or statement in port.changed:
            continue
        if statement in port.result.reread.statements and statement not in port.result.now:
            continue
        for call in calls(statement):
            given = len(call.arguments)
            is_direct = call.callee in (name, f"self.{name}", f"this->{name}")
            if is_direct and given in before and given not in after:
                raise PortBlockedError(f"line {statement.line} would call {name} the old way")


def arity(function: Function) -> range:
    listed = [item.words for item in parameters(function)]
    listed = [item for item in listed if item not in (("self",), ("void",), ("*",), ("/",))]
    is_open = any(map(function.header.document.language.is_spread, listed))
    required = sum("=" not in item for item in listed)
    return range(100) if is_open else range(required, len(listed) + 1)


def _is_as_weak_in_source(port: PortedChange, theirs: Statement, name: str) -> bool:
    old = port.origin(theirs)
    new = old and port.source.now(old)
    if not (old and new):
        return False
    translate = port.comparison.then.aligned(old.function).translate
    wanted = [scopes.how_declared(n, new) for n in scopes.variables(new) if translate(n) == name]
    return bool(wanted) and scopes.how_declared(name, port.result.now[theirs]) >= max(wanted)
