"""Judge each connected part of a change: plainly portable, mixed, or one target's own."""

from collections import Counter
from typing import NamedTuple

from lockstep.core.findings import Severity
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.ownership import Exempt
from lockstep.siblings.changes.risk import riskiest
from lockstep.siblings.changes.roles import Role, Roles, only_declares
from lockstep.siblings.changes.tidying import is_refactoring
from lockstep.siblings.changes.ties import connected
from lockstep.siblings.changes.vocabulary import is_standard
from lockstep.source.locals import local_names

_GROUNDED = ("portable", "doubtful")
_BUILD_CONDITIONS = (("#", "if"), ("#", "ifdef"), ("#", "ifndef"))
_NEW_PER_SHARED = 20
_MANY_NEW = 100
_MANY_SHARED = 8
_SMALL_HUNK = 4
_MIN_LIKENESS = 0.35


class EditGroup(NamedTuple):
    """Edits that depend on each other, and that the sibling lacks."""

    roles: dict[Edit, Role]
    severity: Severity
    """A note, if the part only supports others: a new function, say, or an include."""
    warning_reason: str | None = None
    """Why it is a warning and no error."""
    port_blocker: str | None = None
    """Why it cannot be ported as it stands."""
    is_stray: bool = False
    """Whether the only doubt is about the change that it came with."""

    @property
    def on_shared_code(self) -> list[Edit]:
        """The edits that make it a finding."""
        found = [edit for edit, role in self.roles.items() if role in _GROUNDED]
        return found or list(self.roles)


def unported_groups(comparison: Comparison, exempt: Exempt) -> list[EditGroup]:
    roles, source = Roles(comparison, exempt), comparison.source.after.member.target
    role_of = roles.of_all()
    groups = [
        {edit: role_of[edit] for edit in group if role_of[edit] != "resolved"}
        for group in connected(comparison.source)
    ]
    judged = [(group, _judge(group, comparison, roles)) for group in groups if group]
    judged += [
        (fix, EditGroup(fix, "warning", f"it stands beside edits that are {source}'s own"))
        for group, part in judged
        if part is None and (fix := _fix_among(group, comparison))
    ]
    own = sum(len(group) for group, part in judged if not part or part.port_blocker)
    parts = [part for _, part in judged if part and not (own and part.severity == "note")]
    if all(_is_shared_member(edit, comparison) for edit in role_of):
        warning_reason = "it only adds or removes declarations"
    elif own > sum(len(part.roles) for part in parts if not part.port_blocker):
        warning_reason = f"most of this change is {source}'s own"
    else:
        return parts
    return [
        part._replace(
            severity="warning",
            warning_reason=part.warning_reason or warning_reason,
            is_stray=not part.port_blocker,
        )
        for part in parts
    ]


def _is_shared_member(edit: Edit, comparison: Comparison) -> bool:
    """A field or a method of a type that both have."""
    owner, match = edit.statement.parent, comparison.matches[edit]
    in_type = owner is not None and not owner.names.isdisjoint(("class", "struct"))
    return (
        in_type and only_declares(edit) and match.likeness == "shared" and match.state == "missing"
    )


def _fix_among(group: dict[Edit, Role], comparison: Comparison) -> dict[Edit, Role]:
    """Of a small hunk, the edits to shared statements that need nothing else in it."""
    if len(group) > _SMALL_HUNK or "target_specific" not in group.values():
        return {}
    return {
        edit: "portable"
        for tied in connected(comparison.source, list(group))
        if all(group[e] == "portable" and not e.is_whole and "elif" not in e.gained for e in tied)
        if any(edit.token_edits for edit in tied)
        for edit in tied
    }


def _judge(group: dict[Edit, Role], comparison: Comparison, roles: Roles) -> EditGroup | None:
    tally = Counter(group.values())
    on_shared_code = [edit for edit, role in group.items() if role in _GROUNDED]
    if not on_shared_code or is_refactoring(group, comparison.source):
        return (
            None
            if tally["target_specific"] or _still_used(group, comparison)
            else EditGroup(group, "note")
        )
    likeness = max(map(comparison.then.likeness, {comparison.aligned(e) for e in on_shared_code}))
    if _is_mostly_own(tally, likeness) and (
        _uses_own_names(group, roles) or not riskiest(on_shared_code).rank
    ):
        return None
    port_blocker = _own_reason(group, comparison, roles) or _still_used(group, comparison)
    warning_reason = port_blocker or _doubt(group, tally, likeness, comparison)
    if warning_reason and not riskiest(on_shared_code).rank and _catches_up(group, comparison):
        return None
    if (
        not warning_reason
        and any(map(roles.ownership.is_new_option, on_shared_code))
        and _adds_guard(on_shared_code)
    ):
        warning_reason = "it adds an option, which the sibling may do without"
    return EditGroup(group, "warning" if warning_reason else "error", warning_reason, port_blocker)


def _is_mostly_own(tally: Counter[Role], likeness: float) -> bool:
    shared = tally["portable"] + tally["doubtful"] / 2
    if tally["supporting"] > max(_NEW_PER_SHARED * shared, _MANY_NEW):
        return True  # New kernels, and the few lines that dispatch to them.
    return bool(tally["target_specific"]) and (
        likeness < _MIN_LIKENESS or tally["target_specific"] >= shared < _MANY_SHARED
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
    return any(
        roles.ownership.own_names(edit) for edit, role in group.items() if role == "target_specific"
    )


def _own_reason(group: dict[Edit, Role], comparison: Comparison, roles: Roles) -> str | None:
    own = [edit for edit, role in group.items() if role == "target_specific"]
    source, sibling = (side.after.member.target for side in (comparison.source, comparison.sibling))
    if names := sorted({name for edit in own for name in roles.ownership.own_names(edit)}):
        return f"it uses {', '.join(names[:3])}, which {sibling} does not have"
    return f"part of it is in code that only {source} has" if own else None


def _still_used(group: dict[Edit, Role], comparison: Comparison) -> str | None:
    """A declaration can go from the source and still be needed in the sibling."""
    edited = {comparison.matches[edit].counterpart for edit in group}
    kept = local_names(edit.new for edit in group if edit.new)
    for edit in group:
        theirs = comparison.matches[edit].counterpart
        if not (edit.old and theirs):
            continue
        gone = local_names([edit.old]) - kept - _names_left(edit, comparison)
        wanted = {comparison.aligned(edit).translate(name) for name in gone}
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
    if any(comparison.matches[edit].state == "adapted" for edit in group):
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
    match = comparison.matches[edit]
    if not (edit.new and match.likeness == "similar" and match.counterpart):
        return False
    left = (token_edit for token_edit in edit.token_edits if token_edit not in match.token_edits)
    return any(edit.old_words[at].endswith('"') for token_edit in left for at in token_edit.old)
