"""A search from end to end: from edited files to each copy, beside the edits that it may lack."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from lockstep.core.groups import gathered, grouped
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.changes.breakage import Breakage
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.changes.measure import Setting
from lockstep.siblings.changes.pairs import Judged
from lockstep.siblings.changes.ties import dependent
from lockstep.siblings.changes.verdict import judged_groups
from lockstep.siblings.search import regions
from lockstep.siblings.search.hunks import Hunk
from lockstep.siblings.search.resemblance import Candidate
from lockstep.siblings.search.revisions import Revisions
from lockstep.source.families.sets import Member

_MAX_REPORTED_BYTES = 300_000
"""Once copies in this much text lack a hunk, further ones are counted but not compared."""
_ALIKE_FILES = 0.5


class Comparer:
    def __init__(self, revisions: Revisions, is_declared: Callable[[Member, Member], bool]) -> None:
        self.revisions, self._is_declared = revisions, is_declared
        breakage = Breakage(revisions.mentioning)
        self._setting = Setting(needs_proof=True, breakage=breakage, is_searched=True)
        self.not_compared: list[Candidate] = []

    def compared(self, candidates: Sequence[Candidate]) -> Iterator[Judged]:
        """Of candidates from one edited file, the likeliest first."""
        ranked = sorted(candidates, key=lambda candidate: -candidate.score)
        reported = Counter[Hunk]()
        for path, found in grouped(ranked, lambda candidate: candidate.hit.path).items():
            if all(reported[c.hit.hunk] >= _MAX_REPORTED_BYTES for c in found):
                self.not_compared += found
                continue
            loud = set()
            for compared, hunks in self._in_one_file(found):
                loud |= hunks
                yield compared
            reported.update(dict.fromkeys(loud, len(self.revisions.texts(path)[0])))

    def _in_one_file(self, found: list[Candidate]) -> Iterator[tuple[Judged, set[Hunk]]]:
        """A file's strings of code are a document apart from the rest of it."""
        by_documents = gathered(
            ((source.revision, copy), spot)
            for each in found
            if (source := self.revisions.source_of(each.hit.hunk))
            and (copy := self.revisions.copy_of(source, each.hit.path))
            for spot in regions.spots(each, source.edits, source.revision, copy.before.document)
            if not self._is_declared(*spot.members)
        )
        for ends, spots in by_documents.items():
            for chain, comparison in _comparisons(regions.chains(spots), *ends):
                ranked = sorted(chain, key=lambda spot: spot.candidate.score)
                known = {edit: spot.candidate.resemblance for spot in ranked for edit in spot.edits}
                groups = judged_groups(comparison, self._setting._replace(resemblance=known))
                loud = {edit for group in groups if group.severity for edit in group.roles}
                hunks = {s.candidate.hit.hunk for s in chain if not loud.isdisjoint(s.edits)}
                yield Judged(comparison, groups), hunks


def _comparisons(
    chains: list[list[regions.Spot]], source: Revision, copy: Revision
) -> Iterator[tuple[list[regions.Spot], Comparison]]:
    shared = Counter((chain[0].root, chain[0].their_root) for chain in chains)
    only = [chain for chain in chains if shared[chain[0].root, chain[0].their_root] == 1]
    if only and _needs_whole_files(only[0][0], source):
        ours, theirs = regions.members((source.after.member.path, copy.after.member.path))
        spots = [spot for chain in only for spot in chain]
        pairs = Alignment(source.named(ours).before, copy.named(theirs).before).functions
        spots = [spot for spot in spots if (spot.root and pairs.get(spot.root)) is spot.their_root]
        chains = [chain for chain in chains if chain[0] not in spots]
        if spots:
            hints = regions.hints(spots, source, copy)
            yield spots, Comparison(source.named(ours), copy.named(theirs), hints)
    for chain in chains:
        parts = regions.excerpts(chain, source, copy.before.document, is_only=chain in only)
        hints = regions.hints(chain, source, copy)
        yield chain, Comparison(source.within(parts[0]), copy.within(parts[1]), hints)


def _needs_whole_files(spot: regions.Spot, source: Revision) -> bool:
    """Edits that span functions, such as a new parameter and its argument, are ported as one."""
    hit = spot.candidate.hit
    ours, theirs = set(hit.hunk.file.old.keys), set(hit.lines.keys)
    likeness = 2 * len(ours & theirs) / (len(ours) + len(theirs))
    if hit.path == hit.hunk.file.path or likeness < _ALIKE_FILES:
        return False
    return any(len(set(map(source.function_of, group))) > 1 for group in dependent(source))
