"""Members of which one side of a change is missing or unreadable, so that no check sees it."""

from collections.abc import Container, Iterator

from msgspec.structs import replace

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Change
from lockstep.core.findings import Finding, Outcome, Site
from lockstep.core.snapshot.moves import find_moves
from lockstep.source.families.sets import Member, SiblingSet, resolve_families, sibling_sets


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


def uncompared_members(change: Change) -> Iterator[Finding]:
    """Members that are edited and still there, but whose edit cannot be judged."""
    try:
        sets = sibling_sets(change.after)
    except LockstepError:
        return
    families = {member.path: siblings.family for siblings in sets for member in siblings.members}
    edited = [path for path in families if change.touches(path) and change.before.exists(path)]
    files = {m.path: replace(m, function=None) for siblings in sets for m in siblings.members}
    yield from _repaired(change, [files[path] for path in edited])
    # What is left of a member may be a forwarding header, which its family still matches.
    if any(_has_halved(change, path) for path in edited):
        added = (path for path in change.added() if path not in families)
        for new, old in find_moves(change.before.snapshot, change.after.snapshot, added).items():
            if old in edited:
                yield _moved_out(old, new, families[old])


def with_unread(searched: Outcome, members: Container[str]) -> Outcome:
    """An edit that the search could not read is no clean one. Members have their own warnings."""
    causes = ((path, why.partition(": ")[2]) for path, why in searched.not_searched.items())
    unread = (
        Finding(
            rule="unknown-value",
            severity="warning",
            message=f"the edit to {path} could not be read, so a missed port may go unseen",
            sites=(Site(path, 1),),
            subject=f"unread {path}",
            details=(cause,),
            next_step="repair the file, or give --base a commit from before it broke",
        )
        for path, cause in causes
        if cause and path not in members
    )
    return replace(searched, findings=(*searched.findings, *unread))


def _has_halved(change: Change, path: str) -> bool:
    try:
        return 2 * len(change.after.read(path)) < len(change.before.read(path))
    except LockstepError:
        return False


def _moved_out(old: str, new: str, family: str) -> Finding:
    return Finding(
        rule="unported-change",
        severity="warning",
        message=f"the code of {old} moved to {new}, outside family {family}",
        sites=(Site(new, 1, anchor=old),),
        subject=f"moved {old}",
        impact="Its siblings are now compared with what is left behind.",
        next_step=f"name {new} in family {family}, or say that it is meant with `lockstep waive`",
    )


def _repaired(change: Change, members: list[Member]) -> Iterator[Finding]:
    """An edit that comes with the repair of a broken file cannot be told from the repair."""
    from lockstep.engine.rules.unmatched_family import examine  # A warm check reads no source.

    for member in members:
        then, now = (_damage(facts.cached(examine, member)) for facts in change)
        if then and not now:
            yield Finding(
                rule="unknown-value",
                severity="warning",
                message=f"{member.path} was broken in the base, so a missed port may go unseen",
                sites=(Site(member.path, 1),),
                subject=f"repaired {member.path}",
                details=(f"in the base: {then}",),
                next_step="give --base a commit from before it broke, or compare it with its"
                f" siblings: `lockstep diff {member.path}`",
            )


def _damage(examined: Outcome) -> str:
    return "".join([*examined.problems, *(f.sites[0].label for f in examined.findings)])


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
