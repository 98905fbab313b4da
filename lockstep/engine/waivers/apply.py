"""All the waivers of one tree."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.findings import Finding
from lockstep.core.text import as_letters
from lockstep.engine.waivers import lasting, unused
from lockstep.engine.waivers.comments import Comments, find_comments
from lockstep.engine.waivers.file import WaiverEntry, read_entries
from lockstep.engine.waivers.inline import CommentWaivers
from lockstep.engine.waivers.members import Members
from lockstep.engine.waivers.recorded import CHANGE, FileWaivers, Slot, place_of, slots_of


def apply_waivers(facts: Facts, findings: Iterable[Finding]) -> list[Finding]:
    """The findings, with what is waived or owed as notes. Their lines are those of `facts`."""
    findings = list(findings)
    comments = find_comments(facts, paths_of(findings))
    return Waivers(facts, comments, read_entries(facts)).apply(findings)


def paths_of(findings: Iterable[Finding]) -> set[str]:
    sites = [site for finding in findings for site in finding.sites]
    return {place.path for site in sites for place in (site, site.origin) if place}


class Waivers:
    """Apply them to every finding first: only then is it known which are left over."""

    def __init__(self, facts: Facts, comments: Comments, entries: Sequence[WaiverEntry]) -> None:
        self._facts = facts
        self._members = Members(facts)
        self._inline = CommentWaivers(facts, comments, self._members)
        self._recorded = FileWaivers(entries)
        self._of_change: set[str] = set()

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        parts = (part for finding in findings for part in self._inline.apply(finding))
        return [smaller for part in parts for smaller in self._recorded.apply(part)]

    def apply_to_change(self, findings: Sequence[Finding]) -> list[Finding]:
        """For findings that only the comparison with a base gives."""
        self._of_change.update(finding.fingerprint for finding in findings)
        return self.apply(findings)

    def left_over(self) -> list[Finding]:
        """An `unused-waiver` for each that waives nothing, and a note for each port still owed."""
        found = list(unused.of_comments(self._facts, self._members, self._inline))
        found = self.apply(found)
        pruned = zip(self._recorded.entries, self.pruned(), strict=True)
        dead = [entry for entry, rest in pruned if rest is None]
        return [*found, *unused.of_entries(self._facts, dead)]

    def pruned(self, *others: "Waivers") -> list[WaiverEntry | None]:
        """Each entry with only the sites in use, here or in another tree; `None` if it has none."""
        dead = self._dead_slots().intersection(*(other._dead_slots() for other in others))
        found = []
        for position, entry in enumerate(self._recorded.entries):
            kept = [place for slot, place in slots_of(position, entry) if slot not in dead]
            found.append(replace(entry, sites=tuple(filter(None, kept))) if kept else None)
        return found

    def _dead_slots(self) -> set[Slot]:
        entries, rules = self._recorded.entries, self._facts.rules
        idle = {
            slot: place
            for position, entry in enumerate(entries)
            for slot, place in slots_of(position, entry)
            if slot not in self._recorded.used and unused.has_run(entry.rule, rules)
        }
        changes = {s: p for s, p in idle.items() if p and entries[s[0]].change}
        return idle.keys() - lasting.still_differing(self._facts, self._members, changes)

    def entries_for(self, findings: Sequence[Finding], reason: str) -> list[WaiverEntry]:
        of_changes = (site for f in findings if f.rule == CHANGE for site in f.sites)
        places = lasting.lasting_places(self._facts, self._members, of_changes)
        return [
            WaiverEntry(
                rule=finding.rule,  # type: ignore[arg-type]
                fingerprint=finding.fingerprint,
                finding=as_letters(finding.message),
                reason=reason,
                change=finding.fingerprint in self._of_change,
                sites=tuple(places.get(site) or place_of(site) for site in finding.sites),
            )
            for finding in findings
        ]
