"""The pairs of members that a change has to be compared across."""

from collections.abc import Iterator

from lockstep.changes.edits import Revision
from lockstep.changes.footing import Comparison
from lockstep.errors import UnreadableError
from lockstep.facts import Change
from lockstep.families.sets import Member, SiblingSet
from lockstep.families.units import read_unit


def comparisons(change: Change, siblings: SiblingSet) -> Iterator[Comparison]:
    """Each edited member against each of the others."""
    revisions = _distinct_revisions(change, siblings)
    for source in revisions:
        if source.edits:
            yield from (Comparison(source, other) for other in revisions if other is not source)


def _distinct_revisions(change: Change, siblings: SiblingSet) -> list[Revision]:
    """Links to one file are one member, named by that file if it is a member itself."""
    by_file: dict[tuple[str, str | None], Member] = {}
    for member in siblings.members:
        real = change.after.route(member.path).real
        if real == member.path or (real, member.function) not in by_file:
            by_file[real, member.function] = member
    revisions = []
    for member in by_file.values():
        try:
            before, after = read_unit(change.before, member), read_unit(change.after, member)
        except UnreadableError:
            # A new member has no past to compare, and one that is unreadable now is reported.
            continue
        revisions.append(Revision(before, after if change.touches(member.path) else before))
    return revisions
