"""Members that a change takes away. Nothing is left to compare them by, so no check sees it."""

from collections.abc import Iterator

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Change
from lockstep.core.findings import Finding, Site
from lockstep.source.families.sets import Member, SiblingSet, resolve_families


def lost_members(change: Change) -> Iterator[Finding]:
    """`change.before` has moved members under their present paths."""
    try:
        then, now = (facts.cached(resolve_families) for facts in change)
    except LockstepError:
        return  # On the checked side, the checks report it.
    present = {(s.family, s.name): s.members for s in (*now.sets, *now.lone)}
    for siblings in then.sets:
        is_users = change.after.config.pack_of(f"family.{siblings.family}") is None
        if is_users and siblings.family in now.unmatched:
            continue  # That is exit 2 already.
        members = present.get((siblings.family, siblings.name), ())
        locations = {member.location for member in members}
        kept = [m for m in siblings.members if m.location in locations and not _emptied(change, m)]
        # As many arrivals as departures are renames.
        renamed = len(members) >= len(siblings.members)
        for member in siblings.members if kept else ():
            if member not in kept and (member.location in locations or not renamed):
                yield _lost(change, siblings, member, kept)


def _emptied(change: Change, member: Member) -> bool:
    try:
        if not change.touches(member.path):
            return False
        before, after = (bool(facts.text(member.path).strip()) for facts in change)
    except LockstepError:
        return False
    return before and not after


def _lost(change: Change, siblings: SiblingSet, member: Member, kept: list[Member]) -> Finding:
    fate = "was emptied" if change.after.exists(member.path) and not member.function else "is gone"
    label = f"its sibling {member.location} {fate}"
    return Finding(
        rule="unported-change",
        severity="warning",
        message=f"{member.location} {fate}, while the rest of {siblings.name} stays",
        sites=(Site(kept[0].path, 1, kept[0].function, label, anchor=member.location),),
        subject=f"lost {member.location}",
        target=member.target,
        impact=f"changes to {siblings.name} are no longer compared with {member.target}",
        next_step=f"restore it, or if it has moved, update family {siblings.family}; if it is meant"
        " to go, say so with `lockstep waive`",
    )
