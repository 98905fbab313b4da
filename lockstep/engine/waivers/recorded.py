"""Apply the entries of the waiver file to findings."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lockstep.core.findings import Finding, Site, short_hash
from lockstep.core.groups import gathered
from lockstep.engine.waivers.file import WAIVER_FILE, WaivedSite, WaiverEntry
from lockstep.engine.waivers.split import Excuse, excuse_sites, excuse_whole

CHANGE = "unported-change"

Slot = tuple[int, int]
"""The positions of an entry, and of one of its sites."""

_Key = tuple[str, WaivedSite | None]


def place_of(site: Site) -> WaivedSite:
    return WaivedSite(path=site.path, symbol=site.symbol or "", code=short_hash(site.anchor)[:8])


def slots_of(position: int, entry: WaiverEntry) -> Iterator[tuple[Slot, WaivedSite | None]]:
    """An entry for a finding without sites has one slot all the same."""
    places: Sequence[WaivedSite | None] = entry.sites or (None,)
    return (((position, number), place) for number, place in enumerate(places))


class FileWaivers:
    """A recorded site waives one site, so a second of the same code is still new."""

    def __init__(self, entries: Sequence[WaiverEntry]) -> None:
        self.entries = entries
        self.used: set[Slot] = set()
        slots = ((e, *slot) for position, e in enumerate(entries) for slot in slots_of(position, e))
        self._slots = gathered((_key(e.rule, e.fingerprint, at), slot) for e, slot, at in slots)

    def apply(self, finding: Finding) -> list[Finding]:
        if not self.entries or finding.excuse:
            return [finding]
        if not finding.sites:
            excuse = self._take(finding, None)
            return [excuse_whole(finding, [excuse]) if excuse else finding]
        taken = (
            self._take(finding, place_of(s)) or self._of_hunk(finding, s) for s in finding.sites
        )
        return excuse_sites(finding, {at: excuse for at, excuse in enumerate(taken) if excuse})

    def _take(
        self, finding: Finding, place: WaivedSite | None, *, may_share: bool = False
    ) -> Excuse | None:
        for slot in self._slots.get(_key(finding.rule, finding.fingerprint, place), ()):
            if may_share or slot not in self.used:
                self.used.add(slot)
                return Excuse("waived", f"waived in {WAIVER_FILE}: {self.entries[slot[0]].reason}")
        return None

    def _of_hunk(self, finding: Finding, site: Site) -> Excuse | None:
        """A hunk that was waived as one may now be judged in parts."""
        whole = place_of(replace(site, anchor=site.hunk_anchor))
        return self._take(finding, whole, may_share=True) if site.hunk_anchor else None


def _key(rule: str, fingerprint: str, place: WaivedSite | None) -> _Key:
    if place is None:
        return fingerprint, None
    # A branch groups edits into other findings than one commit does, so only the site counts.
    about = rule if rule == CHANGE else fingerprint
    return about, WaivedSite(path=place.path, symbol=place.symbol, code=place.code)
