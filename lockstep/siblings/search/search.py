"""The search for the copies of what a change edited."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.findings import PassedOver, Site
from lockstep.siblings.changes.wording import SENTENCES
from lockstep.siblings.discover.scope import says_generated
from lockstep.siblings.search.files import SearchedFiles
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.siblings.search.leftovers import Leftover, leftovers_in
from lockstep.siblings.search.lookup import Hit, Lookup
from lockstep.siblings.search.resemblance import Candidate, Scorer
from lockstep.siblings.search.sorting import sort_hits
from lockstep.source.families.sets import Member, sibling_sets
from lockstep.source.reader import refuse_broken

if TYPE_CHECKING:
    from lockstep.siblings.changes.pairs import Judged
    from lockstep.siblings.search.copies import Comparer
    from lockstep.siblings.search.less_likely import LessLikely

WORTH_COMPARING = -0.2
"""Below 0, a copy is reported only if it is now broken. Lower still, it is not even split."""

LESS_LIKELY = -1.7
"""From here up, a place is named beside a likelier one. Lower, few places were ever ported to."""

_WORTH_NAMING = 0.5
_NOT_COMPARED = "enough other copies were reported; it is compared once they are dealt with"


def read_edited(
    searched: SearchedFiles, before: Facts, after: Facts, paths: Iterable[str]
) -> tuple[list[EditedFile], dict[str, str]]:
    """Those that are searched for; and for each of the others, why not."""
    files, left_out = [], {}
    for path in paths:
        try:
            if why_not := searched.why_not(path):
                left_out[path] = why_not
            elif says_generated(text := after.text(path)) and not searched.is_handwritten(path):
                left_out[path] = "generated"
            else:
                # A broken file is kept, so that it is not taken for an unedited copy.
                files.append(file := EditedFile(path, before.text(path), text))
                refuse_broken(file.after, path, path)
                refuse_broken(file.before, path, f"the base's {path}")
        except UnreadableError as error:
            left_out[path] = f"unreadable: {error}"
    return files, left_out


class Search:
    """One pass over `tree` serves any number of changes, whose files are all given at the start."""

    def __init__(self, tree: Facts, searched: SearchedFiles, files: Iterable[EditedFile]) -> None:
        self.tree = tree
        self.lookup = Lookup(searched.index, [hunk for file in files for hunk in file.hunks])


class ChangeSearch:
    def __init__(
        self, search: Search, files: Sequence[EditedFile], rules_of: Facts, *, is_base: bool
    ) -> None:
        """`is_base` says that the searched tree is the one that the change was made to."""
        edited: Mapping[str, EditedFile] = {file.path: file for file in files} if is_base else {}
        self._families = families = _Families(rules_of, {file.path for file in files})

        def is_sought(hunk: Hunk) -> bool:
            """Among declared siblings alone, the work would grow with their number squared."""
            ours = hunk.file.path
            return not families.has(ours) or search.lookup.has_hits(
                hunk, lambda path: not families.pairs(ours, path), is_indexed=is_base
            )

        @cache
        def is_gone(path: str) -> bool:
            """The change deleted it, or made it unreadable."""
            then, now = (facts.snapshot.likely_id(path) for facts in (search.tree, rules_of))
            return is_base and path not in edited and then != now

        hunks = [hunk for file in files for hunk in file.hunks]
        found = sort_hits(search.lookup, filter(is_sought, hunks), edited)
        self._text_of, self._edited, self._files = cache(search.tree.text), edited, files
        self._scorer = scorer = Scorer(hunks, found, self._text_of)
        self._passed = [(hit, "ported") for hit in found.having if not self._is_declared(hit)]
        self.candidates: dict[EditedFile, list[Candidate]] = defaultdict(list)
        self._possible: list[Candidate] = []
        for each in (c for hunk in found.lacking for c in scorer.candidates(hunk, WORTH_COMPARING)):
            if self._is_declared(hit := each.hit) or is_gone(hit.path):
                continue
            if each.score >= WORTH_COMPARING or _may_be_a_small_fix(each):
                self.candidates[hit.hunk.file].append(each)
            elif hit.share >= _WORTH_NAMING:
                self._passed.append((hit, "unlikely"))
            if each.score >= LESS_LIKELY:
                self._possible.append(each)

    @cached_property
    def _comparer(self) -> "Comparer":
        # Imported late: most edits have no copy.
        from lockstep.siblings.search.copies import Comparer
        from lockstep.siblings.search.revisions import Revisions

        return Comparer(
            Revisions(self._text_of, self._edited, self._files), self._families.are_members
        )

    def judged(self, file: EditedFile) -> "Iterator[Judged]":
        return self._comparer.compared(self.candidates[file])

    def leftovers(self, told: Sequence[Site]) -> list[Leftover]:
        """`told` has the sites of the copies that are reported."""
        files = (f for f in self._files if not self._families.pairs(f.path, f.path))
        spans = [(s.path, range(s.line - 1, (s.end_line or s.line) + 2)) for s in told]
        return [
            each
            for file in files
            for each in leftovers_in(file, lambda hunk: self._comparer.revisions.source_of(hunk))
            if not any(path == file.path and each.site.line in span for path, span in spans)
            and not self._families.holds_both(each.site)
        ]

    @cached_property
    def _less_likely(self) -> "LessLikely":
        from lockstep.siblings.search.less_likely import LessLikely

        scored = map(self._scorer.with_names, self._possible)
        return LessLikely((each for each in scored if each.score >= LESS_LIKELY), self._comparer)

    def read_ahead(self) -> None:
        """What `less_likely` will need, should there be a finding."""
        self._less_likely.read_ahead()

    def less_likely(self, told: Sequence[Site]) -> list[Site]:
        found = self._less_likely.sites(told)
        return [site for site in found if not self._families.holds_both(site)]

    def passed_over(self) -> list[PassedOver]:
        """The copies that lines alone ruled out."""
        return [self._passed_over(hit, reason, SENTENCES[reason]) for hit, reason in self._passed]

    def not_compared(self) -> list[PassedOver]:
        """Those that `judged` has left out since this was last asked."""
        left, self._comparer.not_compared = self._comparer.not_compared, []
        return [
            self._passed_over(c.hit, "not-compared", _NOT_COMPARED)
            for c in left
            if c.score >= 0 or c.resemblance.is_distinctive
        ]

    def _is_declared(self, hit: Hit) -> bool:
        return self._families.pairs(hit.hunk.file.path, hit.path)

    def _passed_over(self, hit: Hit, reason: str, explanation: str) -> PassedOver:
        line = hit.line(hit.at.start, self._edited)
        origin = Site(hit.hunk.file.path, hit.hunk.file.line_now(hit.hunk.old.start))
        return PassedOver(Site(hit.path, line), origin, reason, explanation)


def _may_be_a_small_fix(candidate: Candidate) -> bool:
    """Its names are left to the verdict, since they may be those of an edit on the next line."""
    is_harmless = candidate.signals["only-removes"] or candidate.signals["only-imports"]
    return candidate.resemblance.is_distinctive and not is_harmless


class _Families:
    """The rules always win: of two members, they have said whether they go together."""

    def __init__(self, facts: Facts, edited: set[str]) -> None:
        self.kept_in_step: set[str] = set()
        """Members that were edited with all their siblings, by someone who minds copies."""
        self._members: dict[str, set[Member]] = defaultdict(set)
        for siblings in sibling_sets(facts) if facts.rules.family else ():
            paths = {facts.route(member.path).real for member in siblings.members}
            if len(paths) > 1 and paths <= edited:
                self.kept_in_step |= paths
            for member in siblings.members:
                path = facts.route(member.path).real
                self._members[path].add(Member(path, "", member.function))

    def has(self, path: str) -> bool:
        return path in self._members

    def pairs(self, ours: str, theirs: str) -> bool:
        """Whether the rules speak for these two files as a whole."""
        if ours == theirs:
            return ours in self.kept_in_step
        return self.are_members(Member(ours, ""), Member(theirs, ""))

    def holds_both(self, site: Site) -> bool:
        ends = [Member(end.path, "", end.symbol) for end in (site, site.origin or site)]
        return self.are_members(*ends)

    def are_members(self, first: Member, second: Member) -> bool:
        ours, theirs = (
            [member for member in self._members.get(place.path, ()) if member.holds(place.function)]
            for place in (first, second)
        )
        return any(a != b for a in ours for b in theirs)
