"""One past commit, judged against the siblings as they were then and as they are today."""

from collections.abc import Iterator
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.snapshot.git import Repository
from lockstep.core.snapshot.history import Commit, files_at
from lockstep.core.text import decode
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.measure import Setting
from lockstep.siblings.changes.pairs import distinct_members, pairs_to_judge
from lockstep.siblings.changes.verdict import EditGroup, unported_groups
from lockstep.source.families.sets import Member, SiblingSet
from lockstep.source.families.units import Unit, read_unit
from lockstep.source.reader import parse_document


class Missed(NamedTuple):
    comparison: Comparison
    """Of the source around the commit, and the sibling from then until today."""
    groups: list[EditGroup]
    since: Revision
    """The source, from the commit until today."""

    def current(self) -> list[EditGroup]:
        """The groups, of which those that the source has rewritten since cannot be ported."""
        edited = {edit.old for edit in self.since.edits if edit.old}
        stale = f"{self.comparison.source.after.member.target} has changed it again since"
        return [
            group._replace(port_blocker=group.port_blocker or stale)
            if any(edit.new in edited for edit in group.roles)
            else group
            for group in self.groups
        ]


class Replay:
    def __init__(self, facts: Facts, repository: Repository, names: dict[str, list[str]]) -> None:
        self._facts, self._repository, self._names = facts, repository, names

    def missed(self, commit: Commit, siblings: SiblingSet) -> Iterator[Missed]:
        members = distinct_members(self._facts, siblings)
        before, after = (self._units(oid, members) for oid in (commit.parent, commit.id))
        revisions = [Revision(before[m], after[m]) for m in members if m in before and m in after]
        for pair in pairs_to_judge(revisions, siblings, self._facts.rules):
            if found := self._still_missed(*pair):
                yield found

    def _still_missed(self, source: Revision, sibling: Revision, setting: Setting) -> Missed | None:
        at_the_time = unported_groups(Comparison(source, sibling), setting)
        owed = {edit for group in at_the_time if group.severity != "note" for edit in group.roles}
        if not owed:
            return None
        ours, theirs = (read_unit(self._facts, side.after.member) for side in (source, sibling))
        since, today = Revision(source.after, ours), Alignment(ours, theirs)
        comparison = Comparison(source, Revision(sibling.before, theirs))
        for edit, match in comparison.matches.items():
            # What the sibling has rewritten since, someone has looked at.
            if match.state == "adapted" or _has_lapsed(edit, comparison, since, today):
                comparison.matches[edit] = match._replace(state="ported")
        warned = {e: g for g in at_the_time if g.severity == "warning" for e in g.on_shared_code}
        groups = []
        for group in unported_groups(comparison, setting):
            if group.severity != "note" and not owed.isdisjoint(group.on_shared_code):
                # What was only a warning then has not become certain with time.
                then = next(filter(None, map(warned.get, group.on_shared_code)), group)
                why = group.explanation if group.severity == "warning" else then.explanation
                groups.append(group._replace(severity=then.severity, explanation=why))
        return Missed(comparison, groups, since) if groups else None

    def _units(self, commit: str, members: list[Member]) -> dict[Member, Unit]:
        names = {member: self._names[self._facts.route(member.path).real] for member in members}
        tree = files_at(self._repository, commit, [n for own in names.values() for n in own])
        units = {}
        for member, own in names.items():
            try:
                if path := next(filter(tree.is_file, own), None):
                    text = decode(tree.content(path), path)
                    units[member] = Unit(member, parse_document(text, path))
            except UnreadableError:
                continue  # It was broken then, or lacked the function: nothing to compare.
        return units


def _has_lapsed(edit: Edit, comparison: Comparison, since: Revision, today: Alignment) -> bool:
    """Whether the source has undone the edit, or the two agree there again."""
    if edit.new is None:
        theirs = comparison.matches[edit].counterpart
        return theirs is not None and today.origin(theirs) is not None
    now = since.now(edit.new)
    if now is None:
        return True
    if edit.old and not edit.token_edits:
        return now.depth != edit.new.depth
    is_undone = not set(edit.gained) <= set(now.tokens) and _has_lost(edit, now.tokens)
    return is_undone or (today.is_shared(now) and not now.is_closer)


def _has_lost(edit: Edit, tokens: tuple[str, ...]) -> bool:
    """A value that changed once more still differs; a cast that was dropped does not."""
    return edit.old is not None and (not edit.lost or edit.old.tokens == tokens)
