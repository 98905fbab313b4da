"""A search from end to end: from edited files to each copy, beside the edits that it may lack."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.changes.breakage import Breakage
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.measure import Setting
from lockstep.siblings.changes.pairs import Judged
from lockstep.siblings.changes.ties import dependent
from lockstep.siblings.changes.verdict import judged_groups
from lockstep.siblings.search import regions
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.siblings.search.resemblance import Candidate
from lockstep.source.embedded import parse_embedded
from lockstep.source.families.sets import Member
from lockstep.source.families.units import Unit
from lockstep.source.model import Document
from lockstep.source.reader import parse_document

_MAX_REPORTED_BYTES = 300_000
"""Once copies in this much text lack a hunk, further ones are counted but not compared."""
_ALIKE_FILES = 0.5

_IsDeclared = Callable[[Member, Member], bool]


class Comparer:
    def __init__(
        self, tree: Facts, edited: Mapping[str, EditedFile], sources: Sequence[EditedFile]
    ) -> None:
        """`tree` holds the copies, and `edited` has what the change did to its files."""
        self._tree, self._edited, self._sources = tree, edited, sources
        self._revision = cache(_revision)
        self._breakage = Breakage(self._mentioning)
        self.not_compared: list[Candidate] = []

    def compared(
        self, candidates: Sequence[Candidate], is_declared: _IsDeclared
    ) -> Iterator[Judged]:
        """Of candidates from one edited file, the likeliest first."""
        by_path: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
            by_path[candidate.hit.path].append(candidate)
        reported = Counter[Hunk]()
        edits_in = cache(regions.edits_in)
        for path, found in by_path.items():
            if all(reported[c.hit.hunk] >= _MAX_REPORTED_BYTES for c in found):
                self.not_compared += found
                continue
            loud = set()
            for in_strings in (True, False):
                for compared, hunks in self._in_view(found, in_strings, edits_in, is_declared):
                    loud |= hunks
                    yield compared
            reported.update(dict.fromkeys(loud, len(self._texts(path)[0])))

    def _in_view(
        self,
        found: list[Candidate],
        in_strings: bool,
        edits_in: Callable[[Hunk, Revision], list[Edit]],
        is_declared: _IsDeclared,
    ) -> Iterator[tuple[Judged, set[Hunk]]]:
        file, path = found[0].hit.hunk.file, found[0].hit.path
        embedded = self._revision(file.path, file.before, file.after, True)
        source = (
            embedded if in_strings else self._revision(file.path, file.before, file.after, False)
        )
        if not source:
            return
        # An edit inside a string of code is judged as code, and not once more as a string.
        found = [
            c for c in found if in_strings or not (embedded and edits_in(c.hit.hunk, embedded))
        ]
        found = [c for c in found if edits_in(c.hit.hunk, source)]
        copy = self._copy(path, source, in_strings) if found else None
        if not copy:
            return
        document = copy.before.document
        spots = [
            s
            for c in found
            for s in regions.spots(c, edits_in(c.hit.hunk, source), source, document)
        ]
        spots = [s for s in spots if not is_declared(*s.members)]
        for chain, comparison in _comparisons(regions.chains(spots), source, copy):
            ranked = sorted(chain, key=lambda spot: spot.candidate.score)
            known = {edit: spot.candidate.resemblance for spot in ranked for edit in spot.edits}
            setting = Setting(
                needs_proof=True, resemblance=known, breakage=self._breakage, is_searched=True
            )
            groups = judged_groups(comparison, setting)
            loud = {edit for group in groups if group.severity for edit in group.roles}
            hunks = {s.candidate.hit.hunk for s in chain if not loud.isdisjoint(s.edits)}
            yield Judged(comparison, groups), hunks

    def _copy(self, path: str, source: Revision, in_strings: bool) -> Revision | None:
        """Code in a string may be a copy of code in a file of its own, and the reverse."""
        for view in (in_strings, not in_strings):
            copy = self._revision(path, *self._texts(path), view)
            if (
                copy
                and copy.before.document.language.is_indented
                == source.before.document.language.is_indented
            ):
                return copy
        return None

    def _texts(self, path: str) -> tuple[str, str]:
        if file := self._edited.get(path):
            return file.before, file.after
        return (text := self._tree.text(path)), text

    def _mentioning(self, name: str) -> Iterator[Revision]:
        files = (file for file in self._sources if name in file.names)
        return filter(None, (self._revision(f.path, f.before, f.after, False) for f in files))


def _revision(path: str, before: str, after: str, in_strings: bool) -> Revision | None:
    parse: Callable[[str, str], Document | None] = parse_embedded if in_strings else parse_document
    try:
        old = parse(before, path)
        new = old and (old if after is before else parse(after, path))
    except UnreadableError:
        return None  # An edited file that cannot be read is named in the summary.
    member = Member(path, path)
    return Revision(Unit(member, old), Unit(member, new)) if old and new else None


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
    signals = spot.candidate.signals
    if signals["same-file"] or signals["files-alike"] < _ALIKE_FILES:
        return False
    return any(len(set(map(source.function_of, group))) > 1 for group in dependent(source))
