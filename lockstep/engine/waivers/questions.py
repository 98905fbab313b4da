"""The questions of `differences`, behind a late import: a warm run loads no aligner."""

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.engine.waivers.model import Reach
from lockstep.source.families.sets import Member


def places_that_differ(
    facts: Facts, member: Member, sibling: Member, reaches: tuple[tuple[Reach, bool], ...]
) -> list[tuple[Site, Site] | None]:
    from lockstep.engine.waivers.differences import Differences

    differences = Differences(facts, member, sibling)
    return [differences.within(reach, widely=widely) for reach, widely in reaches]


def lands_in(facts: Facts, member: Member, sibling: Member, hunk: Site, reach: Reach) -> bool:
    from lockstep.engine.waivers.differences import Differences

    return Differences(facts, member, sibling).lands_in(hunk, reach)


def hashes_at(facts: Facts, member: Member, sibling: Member, place: Site) -> list[str]:
    from lockstep.engine.waivers.differences import Differences

    return Differences(facts, member, sibling).hashes_at(place)


def hashes_left(
    facts: Facts, member: Member, sibling: Member, hashes: tuple[str, ...], edited: bool
) -> list[str]:
    from lockstep.engine.waivers.differences import Differences

    return Differences(facts, member, sibling).hashes_left(set(hashes), edited=edited)
