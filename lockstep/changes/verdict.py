"""Judge each connected part of a change: plainly portable, mixed, or one target's own."""

from collections import Counter
from typing import NamedTuple

from lockstep.changes.edits import Edit
from lockstep.changes.footing import Comparison
from lockstep.changes.ownership import Exempt
from lockstep.changes.risk import riskiest
from lockstep.changes.roles import Role, Roles, only_declares
from lockstep.changes.tidying import is_refactoring
from lockstep.changes.ties import connected
from lockstep.changes.vocabulary import is_standard
from lockstep.findings import Severity
from lockstep.syntax.locals import local_names

_GROUNDED = ("portable", "doubtful")
_BUILD_CONDITIONS = (("#", "if"), ("#", "ifdef"), ("#", "ifndef"))
_NEW_PER_SHARED = 20
_MANY_NEW = 100
_MANY_SHARED = 8
_SMALL_HUNK = 4
_MIN_LIKENESS = 0.35


class Part(NamedTuple):
    """Edits that depend on each other, and that the sibling lacks."""

    roles: dict[Edit, Role]
    severity: Severity
    """A note, if the part only supports others: a new function, say, or an include."""
    doubt: str | None = None
    """Why it is a warning and no error."""
    obstacle: str | None = None
    """Why it cannot be ported as it stands."""
    is_stray: bool = False
    """Whether the only doubt is about the change that it came with."""

    @property
    def grounded(self) -> list[Edit]:
        """The edits that make it a finding."""
        found = [edit for edit, role in self.roles.items() if role in _GROUNDED]
        return found or list(self.roles)


def unported_parts(comparison: Comparison, exempt: Exempt) -> list[Part]:
    roles, source = Roles(comparison, exempt), comparison.source.after.member.target
    role_of = roles.of_all()
    groups = [
        {edit: role_of[edit] for edit in group if role_of[edit] != "settled"}
        for group in connected(comparison.source)
    ]
    judged = [(group, _judge(group, comparison, roles)) for group in groups if group]
    judged += [
        (fix, Part(fix, "warning", f"it stands beside edits that are {source}'s own"))
        for group, part in judged
        if part is None and (fix := _fix_among(group, comparison))
    ]
    own = sum(len(group) for group, part in judged if not part or part.obstacle)
    parts = [part for _, part in judged if part and not (own and part.severity == "note")]
    if all(_is_shared_member(edit, comparison) for edit in role_of):
        doubt = "it only adds or removes declarations"
    elif own > sum(len(part.roles) for part in parts if not part.obstacle):
        doubt = f"most of this change is {source}'s own"
    else:
        return parts
    return [
        part._replace(severity="warning", doubt=part.doubt or doubt, is_stray=not part.obstacle)
        for part in parts
    ]


def _is_shared_member(edit: Edit, comparison: Comparison) -> bool:
    """A field or a method of a type that both have."""
    owner, footing = edit.statement.parent, comparison.footings[edit]
    in_type = owner is not None and not owner.names.isdisjoint(("class", "struct"))
    return (
        in_type
        and only_declares(edit)
        and footing.ground == "shared"
        and footing.state == "missing"
    )


def _fix_among(group: dict[Edit, Role], comparison: Comparison) -> dict[Edit, Role]:
    """Of a small hunk, the edits to shared statements that need nothing else in it."""
    if len(group) > _SMALL_HUNK or "own" not in group.values():
        return {}
    return {
        edit: "portable"
        for tied in connected(comparison.source, list(group))
        if all(group[e] == "portable" and not e.is_whole and "elif" not in e.gained for e in tied)
        if any(edit.splices for edit in tied)
        for edit in tied
    }


def _judge(group: dict[Edit, Role], comparison: Comparison, roles: Roles) -> Part | None:
    tally = Counter(group.values())
    grounded = [edit for edit, role in group.items() if role in _GROUNDED]
    if not grounded or is_refactoring(group, comparison.source):
        return None if tally["own"] or _still_used(group, comparison) else Part(group, "note")
    likeness = max(map(comparison.then.likeness, {comparison.stretch(e) for e in grounded}))
    if _is_mostly_own(tally, likeness) and (
        _uses_own_names(group, roles) or not riskiest(grounded).rank
    ):
        return None
    obstacle = _own_reason(group, comparison, roles) or _still_used(group, comparison)
    doubt = obstacle or _doubt(group, tally, likeness, comparison)
    if doubt and not riskiest(grounded).rank and _catches_up(group, comparison):
        return None
    if not doubt and any(map(roles.ownership.is_new_option, grounded)) and _adds_guard(grounded):
        doubt = "it adds an option, which the sibling may do without"
    return Part(group, "warning" if doubt else "error", doubt, obstacle)


def _is_mostly_own(tally: Counter[Role], likeness: float) -> bool:
    shared = tally["portable"] + tally["doubtful"] / 2
    if tally["supporting"] > max(_NEW_PER_SHARED * shared, _MANY_NEW):
        return True  # New kernels, and the few lines that dispatch to them.
    return bool(tally["own"]) and (
        likeness < _MIN_LIKENESS or tally["own"] >= shared < _MANY_SHARED
    )


def _catches_up(group: dict[Edit, Role], comparison: Comparison) -> bool:
    """Whether most names that it brings in are ones that the sibling had all along."""
    gained = {word for edit in group for word in edit.gained if word.isidentifier()}
    fresh = {n for n in gained - comparison.source.before.document.names if not is_standard(n)}
    had = fresh & comparison.sibling.before.document.names
    return len(had) > 2 and 2 * len(had) >= len(fresh)


def _adds_guard(edits: list[Edit]) -> bool:
    return any(edit.statement.is_guard and not edit.old for edit in edits)


def _uses_own_names(group: dict[Edit, Role], roles: Roles) -> bool:
    return any(roles.ownership.own_names(edit) for edit, role in group.items() if role == "own")


def _own_reason(group: dict[Edit, Role], comparison: Comparison, roles: Roles) -> str | None:
    own = [edit for edit, role in group.items() if role == "own"]
    source, sibling = (side.after.member.target for side in (comparison.source, comparison.sibling))
    if names := sorted({name for edit in own for name in roles.ownership.own_names(edit)}):
        return f"it uses {', '.join(names[:3])}, which {sibling} does not have"
    return f"part of it is in code that only {source} has" if own else None


def _still_used(group: dict[Edit, Role], comparison: Comparison) -> str | None:
    """A declaration can go from the source and still be needed in the sibling."""
    edited = {comparison.footings[edit].counterpart for edit in group}
    kept = local_names(edit.new for edit in group if edit.new)
    for edit in group:
        theirs = comparison.footings[edit].counterpart
        if not (edit.old and theirs):
            continue
        gone = local_names([edit.old]) - kept - _names_left(edit, comparison)
        wanted = {comparison.stretch(edit).translate(name) for name in gone}
        scope = theirs.function.statements if theirs.function else theirs.document.statements
        for statement in scope if wanted else ():
            if statement not in edited and (used := wanted & statement.names):
                return f"{comparison.sibling.after.member.target} still uses {min(used)}"
    return None


def _names_left(edit: Edit, comparison: Comparison) -> frozenset[str]:
    function = comparison.source.function_of(edit)
    if function is None:
        return comparison.source.after.names
    return frozenset().union(
        *(s.names for s in comparison.source.after.by_function.get(function, ()))
    )


def _doubt(
    group: dict[Edit, Role], tally: Counter[Role], likeness: float, comparison: Comparison
) -> str | None:
    sibling = comparison.sibling.after.member.target
    if any(comparison.footings[edit].state == "adapted" for edit in group):
        return f"{sibling} changed the same place in another way"
    if tally["doubtful"] >= tally["portable"] or any(_lands_in_part(e, comparison) for e in group):
        return f"{sibling} is not quite the same at this place"
    portable = [edit for edit, role in group.items() if role == "portable"]
    if any(edit.old for edit in portable):
        return None
    known = comparison.sibling.after.document.names | {"defined", "ifdef", "ifndef", "if"}
    tests = [e.statement for e in portable if e.statement.tokens[:2] in _BUILD_CONDITIONS]
    if any(test.names - known for test in tests) and all(
        edit.statement.kind == "directive" for edit in portable
    ):
        return "it may be about a platform that only one of them is built for"
    return "the two have little in common around it" if likeness < _MIN_LIKENESS else None


def _lands_in_part(edit: Edit, comparison: Comparison) -> bool:
    """Whether it also changes a string that the sibling writes otherwise."""
    footing = comparison.footings[edit]
    if not (edit.new and footing.ground == "similar" and footing.counterpart):
        return False
    left = (splice for splice in edit.splices if splice not in footing.splices)
    return any(edit.old_words[at].endswith('"') for splice in left for at in splice.old)
