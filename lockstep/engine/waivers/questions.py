"""Cached calls into `differences`. It is imported late, so a warm run loads no aligner."""

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.engine.waivers.model import CoveredCode
from lockstep.source.families.sets import Member


def places_that_differ(
    facts: Facts, member: Member, sibling: Member, reaches: tuple[tuple[CoveredCode, bool], ...]
) -> list[tuple[Site, Site] | None]:
    from lockstep.engine.waivers.differences import PairDifferences

    differences = PairDifferences(facts, member, sibling)
    return [differences.within(reach, widely=widely) for reach, widely in reaches]


def lands_in(facts: Facts, member: Member, sibling: Member, hunk: Site, reach: CoveredCode) -> bool:
    from lockstep.engine.waivers.differences import PairDifferences

    return PairDifferences(facts, member, sibling).lands_in(hunk, reach)


def hashes_at(
    facts: Facts, member: Member, sibling: Member, places: tuple[Site, ...]
) -> list[list[str]]:
    from lockstep.engine.waivers.differences import PairDifferences

    return list(map(PairDifferences(facts, member, sibling).hashes_at, places))


def hashes_left(
    facts: Facts, member: Member, sibling: Member, hashes: tuple[str, ...], edited: bool
) -> list[str]:
    from lockstep.engine.waivers.differences import PairDifferences

    return PairDifferences(facts, member, sibling).hashes_left(set(hashes), edited=edited)
