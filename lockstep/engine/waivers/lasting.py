"""What keeps a recorded waiver of a change in use once the change is committed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product

from msgspec.structs import replace

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.core.groups import gathered
from lockstep.engine.waivers.differences import hashes_at, hashes_left
from lockstep.engine.waivers.file import WaivedSite
from lockstep.engine.waivers.members import Members
from lockstep.engine.waivers.recorded import Slot, place_of
from lockstep.source.families.naming import split_location
from lockstep.source.families.sets import Member


def lasting_places(facts: Facts, members: Members, sites: Iterable[Site]) -> dict[Site, WaivedSite]:
    """Each site, with the statements by which the change set the two members apart."""
    places, hashes = dict[Site, WaivedSite](), defaultdict[Site, set[str]](set)
    # By pair, so that each is aligned once, however many sites it has.
    asked = defaultdict[tuple[Member, Member], dict[Site, Site]](dict)
    for site in sites:
        places[site] = replace(place_of(site), origin=_origin(members, site))
        for lagging, source in _pairs(members, places[site]) if site.origin else ():
            if site.origin and site.origin.end_line:
                asked[source, lagging][site] = site.origin
            else:  # A removal leaves its trace in the member that still has the code.
                asked[lagging, source][site] = site
    for pair, hunks in asked.items():
        try:
            answers = facts.cached(hashes_at, *pair, tuple(hunks.values()))
        except UnreadableError:
            continue  # Code in a string has no function that a member could name.
        for site, found in zip(hunks, answers, strict=True):
            hashes[site].update(found)
    return {s: replace(place, differs=tuple(sorted(hashes[s]))) for s, place in places.items()}


def still_differing(facts: Facts, members: Members, places: Mapping[Slot, WaivedSite]) -> set[Slot]:
    """The slots whose code still differs. One with no hashes counts while its file exists."""
    found = {
        slot
        for slot, p in places.items()
        if not (p.differs and _pairs(members, p)) and facts.exists(p.path)
    }
    pairs = ((pair, slot) for slot, p in places.items() if p.differs for pair in _pairs(members, p))
    by_pair = gathered((way, slot) for (a, b), slot in pairs for way in ((b, a), (a, b)))
    for edited, (pair, slots) in product((False, True), by_pair.items()):
        if not (pending := [slot for slot in slots if slot not in found]):
            continue
        hashes = tuple(sorted({name for slot in pending for name in places[slot].differs}))
        try:
            left = set(facts.cached(hashes_left, *pair, hashes, edited))
        except UnreadableError:
            left = set(hashes)
        found.update(slot for slot in pending if not left.isdisjoint(places[slot].differs))
    return found


def _origin(members: Members, site: Site) -> str:
    """A copy that no family declares is known by its function too."""
    if site.origin is None:
        return ""
    path, symbol = site.origin.path, site.origin.symbol
    return Member(
        path, "", None if members.pairs_between(site.path, site.symbol, path) else symbol
    ).location


def _pairs(members: Members, place: WaivedSite) -> list[tuple[Member, Member]]:
    path, function = split_location(place.origin)
    if not function and (declared := members.pairs_between(place.path, place.symbol or None, path)):
        return declared
    lagging = Member(place.path, "", place.symbol if function else None)
    source = Member(path, "", function or None)
    return [(lagging, source)] if path and lagging != source else []
