"""The pairs of members that a change has to be compared across."""

import re
from collections.abc import Iterator

from lockstep.core.config.model import Rules
from lockstep.core.config.section import as_tuple
from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Change, Facts
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.changes.ownership import Exempt
from lockstep.siblings.changes.verdict import EditGroup, unported_groups
from lockstep.source.families.sets import Member, SiblingSet
from lockstep.source.families.units import earlier_unit, read_unit


def unported(change: Change, siblings: SiblingSet) -> Iterator[tuple[Comparison, list[EditGroup]]]:
    """What each member lacks of the edits to each of the others."""
    members = distinct_members(change.after, siblings)
    revisions = [revision for member in members if (revision := _revision(change, member))]
    for source in revisions:
        for other in revisions if source.edits else ():
            if other is not source:
                comparison = Comparison(source, other)
                exempt = exempt_for(other.after.member, siblings, change.after.rules)
                yield comparison, unported_groups(comparison, exempt)


def distinct_members(facts: Facts, siblings: SiblingSet) -> list[Member]:
    """Links to one file are one member, named by that file if it is a member itself."""
    by_file: dict[tuple[str, str | None], Member] = {}
    for member in siblings.members:
        real = facts.route(member.path).real
        if real == member.path or (real, member.function) not in by_file:
            by_file[real, member.function] = member
    return list(by_file.values())


def exempt_for(member: Member, siblings: SiblingSet, rules: Rules) -> Exempt:
    own_symbols = (
        re.split(r"\.|::|->", symbol)[-1]
        for feature in rules.feature.values()
        if feature.only and member.target not in as_tuple(feature.only)
        for symbol in feature.symbols
    )
    return Exempt(siblings.differs, tuple(own_symbols))


def _revision(change: Change, member: Member) -> Revision | None:
    try:
        after = read_unit(change.after, member)
        before = earlier_unit(change.before, after)
    except UnreadableError:
        return None  # A new member has no past, and one that is unreadable now is reported.
    return Revision(before, after if change.touches(member.path) else before)
