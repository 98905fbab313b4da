"""The pairs of members that a change has to be compared across."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from math import inf
from typing import NamedTuple

from lockstep.core.config.model import Rules
from lockstep.core.config.section import as_tuple
from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Change, Facts
from lockstep.core.groups import grouped
from lockstep.siblings.align.target_names import Neutral
from lockstep.siblings.changes.breakage import Breakage
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.measure import Setting
from lockstep.siblings.changes.other_copies import Resemblance
from lockstep.siblings.changes.ownership import Exempt
from lockstep.siblings.changes.verdict import EditGroup, judged_groups
from lockstep.source.families.sets import Member, SiblingSet
from lockstep.source.families.units import earlier_unit, read_unit

_Content = tuple[str, ...]


class Judged(NamedTuple):
    comparison: Comparison
    groups: list[EditGroup]
    """Those that are passed over too."""

    @property
    def unported(self) -> list[EditGroup]:
        return [group for group in self.groups if group.severity]


def judged_in(change: Change, siblings: SiblingSet) -> Iterator[Judged]:
    """What each member lacks of the edits to each of the others."""
    members = distinct_members(change.after, siblings)
    revisions = [revision for member in members if (revision := _revision(change, member))]
    for source, other, setting in pairs_to_judge(revisions, siblings, change.after.rules):
        comparison = Comparison(source, other)
        yield Judged(comparison, judged_groups(comparison, setting))


def pairs_to_judge(
    revisions: list[Revision], siblings: SiblingSet, rules: Rules
) -> Iterator[tuple[Revision, Revision, Setting]]:
    """Members that were edited alike owe each other nothing, so the work is linear in them."""
    neutral = Neutral(tuple(sorted({m for member in siblings.members for m in member.marks})))
    contents = {revision: _contents(revision, neutral) for revision in revisions}
    alike = grouped(revisions, lambda revision: _in_context(revision, contents[revision], neutral))
    made = Counter(content for each in contents.values() for content in set(each.values()))
    breakage = Breakage(lambda name: (r for r in revisions if name in r.before.document.text))
    for sources in alike.values():
        others = [other for group in alike.values() if group is not sources for other in group]
        for source, other in product(sources if sources[0].edits else (), others):
            known = {
                edit: Resemblance(inf, made[content] - 1, len(revisions) - made[content])
                for edit, content in contents[source].items()
            }
            exempt = exempt_for(other.after.member, siblings, rules)
            yield source, other, Setting(exempt, rules.changes.block == "proof", known, breakage)


def _contents(revision: Revision, neutral: Neutral) -> dict[Edit, _Content]:
    return {
        edit: tuple(neutral[word] for word in (*edit.lost, "\n", *edit.gained))
        for edit in revision.edits
    }


def _in_context(revision: Revision, contents: dict[Edit, _Content], neutral: Neutral) -> object:
    """Equal for the same edits, made after the same statements of the same functions."""
    found = []
    for edit, content in contents.items():
        statement = edit.statement
        above = statement.document.statements[max(statement.index - 1, 0)]
        words = (statement.symbol or "", *above.tokens, *statement.tokens)
        found.append((content, statement.depth, *map(neutral.__getitem__, words)))
    return tuple(found)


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
