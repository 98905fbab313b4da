"""The ports of a change. Each is drafted and then verified, or else left with the reason."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.sites import sites_of
from lockstep.siblings.changes.verdict import EditGroup
from lockstep.siblings.port import scopes
from lockstep.siblings.port.damage import damage_in, lacks_semicolon, missing_semicolon
from lockstep.siblings.port.halves import require_both_halves
from lockstep.siblings.port.plan import Footprint, Port, PortBlockedError, Replacement
from lockstep.siblings.port.ported_change import PortedChange
from lockstep.siblings.port.porter import Draft, Porter
from lockstep.siblings.port.reread import is_in_string
from lockstep.siblings.port.verify_borrowed import require_nothing_borrowed
from lockstep.siblings.port.verify_guards import require_same_guards
from lockstep.siblings.port.verify_names import require_same_names
from lockstep.siblings.port.verify_order import require_known_order
from lockstep.siblings.port.verify_text import require_same_reading
from lockstep.source.model import Statement

_MAX_OFFERED_STATEMENTS, _MAX_OFFERED_CHARACTERS, _MAX_OFFERED_FUNCTIONS = 4_000, 20_000, 2_000
"""In longer code a trial would hold up a hook for seconds. `port` still tries when it is asked."""

_Edits = tuple[Edit, ...]
_Outcome = tuple[Replacement, ...] | str
"""The replacements of a group, or why it has none."""


def portable_among(
    comparison: Comparison, groups: Sequence[EditGroup]
) -> Callable[[EditGroup], bool]:
    """Tells whether `lockstep port` would write one. Some are only right along with the others."""
    tried = [group for group in groups if not any(map(_is_slow_to_verify, group.roles))]
    batches = cache(lambda: {e: batch for batch in _batches(comparison, tried) for e in batch})
    known: dict[_Edits, _Outcome] = {}

    def is_portable(group: EditGroup) -> bool:
        if (edits := tuple(group.roles)) not in known and edits in batches():
            known.update(_outcomes(comparison, batches()[edits]))
        return isinstance(known.get(edits), tuple)

    return is_portable


def _is_slow_to_verify(edit: Edit) -> bool:
    statement = edit.statement
    function, statements = statement.function, statement.document.statements
    first, last = (function.first, function.header.last) if function else (0, -1)
    is_long = statement.end - statement.start > _MAX_OFFERED_CHARACTERS
    is_crowded = len(statement.document.functions) > _MAX_OFFERED_FUNCTIONS
    return is_long or is_crowded or statements[last].index - first > _MAX_OFFERED_STATEMENTS


def ports_of(comparison: Comparison, groups: Sequence[EditGroup]) -> list[Port]:
    """One for each group. They are verified as a whole, so give only those to be written."""
    member, ports = comparison.sibling.after.member, []
    batches = {edits: batch for batch in _batches(comparison, groups) for edits in batch}
    for group in groups:
        port = Port(member.path, member.target, tuple(sites_of(group.on_shared_code, comparison)))
        edits = tuple(group.roles)
        outcome = _blocker(comparison, group) or _outcomes(comparison, batches[edits])[edits]
        if isinstance(outcome, str):
            ports.append(port._replace(port_blocker=outcome))
        else:
            leader = comparison.source.edits.index(batches[edits][0][0])
            batch = f"{comparison.source.after.member.location} {member.location} {leader}"
            footprints = _footprints(comparison, edits, outcome)
            ports.append(port._replace(replacements=outcome, batch=batch, footprints=footprints))
    return ports


def _blocker(comparison: Comparison, group: EditGroup) -> str | None:
    for edit in group.roles:
        damage = edit.new and missing_semicolon(comparison.source.after, edit.new)
        if damage and not (edit.old and lacks_semicolon(edit.old)):
            return damage
    return damage_in(comparison.source) or damage_in(comparison.sibling) or group.port_blocker


def _batches(comparison: Comparison, groups: Sequence[EditGroup]) -> list[tuple[_Edits, ...]]:
    """The groups that share a function, or the code outside functions, are verified together."""
    order = {edit: position for position, edit in enumerate(comparison.source.edits)}
    batches: list[tuple[set[Statement | None], list[_Edits]]] = []
    for edits in (tuple(group.roles) for group in groups if not _blocker(comparison, group)):
        places = {_outermost(comparison, edit) for edit in edits}
        joined = [batch for batch in batches if batch[0] & places]
        batches = [batch for batch in batches if not batch[0] & places]
        members = [edits, *(other for batch in joined for other in batch[1])]
        batches.append((places.union(*(batch[0] for batch in joined)), members))
    return [tuple(sorted(members, key=lambda edits: order[edits[0]])) for _, members in batches]


def _outermost(comparison: Comparison, edit: Edit) -> Statement | None:
    function = comparison.source.function_of(edit)
    return scopes.outermost(function.header)[0] if function else None


@lru_cache(maxsize=64)
def _outcomes(comparison: Comparison, batch: tuple[_Edits, ...]) -> dict[_Edits, _Outcome]:
    """All of the batch if that is right. Otherwise as much of it as is, found by halving."""
    porter, drafts, found = _porter(comparison), dict[_Edits, Draft](), dict[_Edits, _Outcome]()
    for edits in batch:
        try:
            drafts[edits] = porter.draft(list(edits))
        except PortBlockedError as error:
            found[edits] = str(error)
    accepted: list[_Edits] = []

    def attempt(candidates: list[_Edits]) -> None:
        try:
            braces = _verified(
                comparison, {edits: drafts[edits] for edits in accepted + candidates}
            )
        except PortBlockedError as error:
            if candidates[1:]:
                attempt(candidates[: len(candidates) // 2])
                attempt(candidates[len(candidates) // 2 :])
            else:
                found[candidates[0]] = str(error)
            return
        accepted.extend(candidates)
        found.update({edits: (*drafts[edits].replacements, *braces) for edits in accepted})

    if drafts:
        attempt(list(drafts))
    for edits in [edits for edits in drafts if edits not in accepted] if accepted else ():
        attempt([edits])  # What it needs may have been accepted since.
    return found


def _verified(comparison: Comparison, drafts: dict[_Edits, Draft]) -> list[Replacement]:
    """The braces that the drafts need in order to be right."""
    porter, sibling = _porter(comparison), comparison.sibling.after
    edits = [edit for group in drafts for edit in group]
    replacements = [each for draft in drafts.values() for each in draft.replacements]
    insertions = {each: run for draft in drafts.values() for each, run in draft.insertions.items()}

    def verify(braces: list[Replacement]) -> list[Replacement]:
        whole = [*replacements, *braces]
        port = PortedChange(comparison, edits, whole, insertions, porter.translator)
        require_same_guards(port)
        require_same_names(port)
        require_nothing_borrowed(port)
        require_known_order(port)
        return braces

    require_both_halves(comparison, edits)
    starts = (edit.new.start for edit in edits if edit.new)
    require_same_reading(comparison.source.after, sibling, starts, replacements)
    try:
        return verify([])
    except PortBlockedError:
        # In a string, a line break or a brace may have to be written in another way.
        if is_in_string(sibling) or not (braces := porter.braces(edits, insertions)):
            raise
        return verify(braces)


def _footprints(
    comparison: Comparison, edits: _Edits, replacements: tuple[Replacement, ...]
) -> tuple[Footprint, ...]:
    declared, used = set[str](), set[str]()
    for edit in edits:
        translate = _porter(comparison).translator(edit)
        old, new = (scopes.declares(side) if side else set() for side in (edit.old, edit.new))
        if not (edit.statement.function and comparison.source.is_of_whole_function(edit)):
            declared.update(map(translate, old ^ new))
        elif edit.statement.is_signature:
            declared.update(map(translate, scopes.introduced(edit.statement)))
        used.update(map(translate, filter(str.isidentifier, edit.gained)))
    found: dict[object, Footprint] = {}
    for start, end, *_ in sorted(replacements):
        near = comparison.sibling.after.document.statement_at(start)
        function = near.function.header.start if near and near.function else None
        place = (start,) if function is None else function
        start = found[place].start if place in found else start
        found[place] = Footprint(function, start, end, frozenset(declared), frozenset(used))
    return tuple(found.values())


@lru_cache(maxsize=4)
def _porter(comparison: Comparison) -> Porter:
    return Porter(comparison)
