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
from lockstep.siblings.changes.pairs import distinct_members, exempt_for
from lockstep.siblings.changes.verdict import EditGroup, unported_groups
from lockstep.source.families.sets import Member, SiblingSet
from lockstep.source.families.units import Unit, read_unit
from lockstep.source.reader import parse_document


class Missed(NamedTuple):
    comparison: Comparison
    """Of the source around the commit, and the sibling from then until today."""
    parts: list[EditGroup]
    since: Revision
    """The source, from the commit until today."""


class Replay:
    def __init__(self, facts: Facts, repository: Repository, names: dict[str, list[str]]) -> None:
        self._facts, self._repository, self._names = facts, repository, names

    def missed(self, commit: Commit, siblings: SiblingSet) -> Iterator[Missed]:
        members = distinct_members(self._facts, siblings)
        before, after = (self._units(oid, members) for oid in (commit.parent, commit.id))
        revisions = [Revision(before[m], after[m]) for m in members if m in before and m in after]
        for source in revisions:
            for sibling in revisions if source.edits else ():
                if sibling is not source and (
                    found := self._still_missed(source, sibling, siblings)
                ):
                    yield found

    def _still_missed(
        self, source: Revision, sibling: Revision, siblings: SiblingSet
    ) -> Missed | None:
        exempt = exempt_for(sibling.after.member, siblings, self._facts.rules)
        at_the_time = unported_groups(Comparison(source, sibling), exempt)
        owed = {edit for part in at_the_time if part.severity != "note" for edit in part.roles}
        if not owed:
            return None
        ours, theirs = (read_unit(self._facts, side.after.member) for side in (source, sibling))
        since, today = Revision(source.after, ours), Alignment(ours, theirs)
        comparison = Comparison(source, Revision(sibling.before, theirs))
        for edit, match in comparison.matches.items():
            # What the sibling has rewritten since, someone has looked at.
            if match.state == "adapted" or _has_lapsed(edit, comparison, since, today):
                comparison.matches[edit] = match._replace(state="ported")
        doubted = {
            e: p.warning_reason
            for p in at_the_time
            if p.severity == "warning"
            for e in p.on_shared_code
        }
        parts = [
            part._replace(severity="warning", warning_reason=part.warning_reason or warning_reason)
            if warning_reason
            else part
            for part in unported_groups(comparison, exempt)
            if part.severity != "note" and not owed.isdisjoint(part.on_shared_code)
            for warning_reason in [
                next((doubted[e] for e in part.on_shared_code if e in doubted), None)
            ]
        ]
        return Missed(comparison, parts, since) if parts else None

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
