"""Whether waived code still differs from its sibling.

`unported-change` fires only while the change is being made, so no finding can show later that its
waiver is still needed. The difference that the change left behind can.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lockstep.core.facts import Facts
from lockstep.core.findings import Site, short_hash
from lockstep.engine.waivers.model import CoveredCode
from lockstep.source.families.sets import Member

if TYPE_CHECKING:
    from lockstep.source.model import Statement


def places_that_differ(
    facts: Facts, member: Member, sibling: Member, reaches: tuple[tuple[CoveredCode, bool], ...]
) -> list[tuple[Site, Site] | None]:
    pair = _Pair(facts, member, sibling)
    return [pair.within(reach, widely=widely) for reach, widely in reaches]


def lands_in(facts: Facts, member: Member, sibling: Member, hunk: Site, reach: CoveredCode) -> bool:
    """Whether the sibling's side of the hunk, or of a block around it, is what is covered."""
    pair = _Pair(facts, member, sibling)
    first = next((s for s in pair.ours if s.end_line >= hunk.line), None)
    partners = map(pair.alignment.partner, (first, *first.ancestors()) if first else ())
    return any(p and p.start < reach.end and reach.start < p.end for p in partners)


def hashes_at(
    facts: Facts, member: Member, sibling: Member, places: tuple[Site, ...]
) -> list[list[str]]:
    """For each place, hashes of the member's statements there that the sibling does not share."""
    pair, found = _Pair(facts, member, sibling), []
    for place in places:
        first = bisect_left(pair.ours, place.line, key=lambda statement: statement.end_line)
        last = bisect_right(pair.ours, place.end_line or place.line, key=lambda s: s.line)
        found.append(pair.unshared(pair.ours[first:last]))
    return found


def hashes_left(
    facts: Facts, member: Member, sibling: Member, hashes: tuple[str, ...], edited: bool
) -> list[str]:
    """The hashes that still mark a difference. `edited` is slower: it aligns every function."""
    pair, wanted = _Pair(facts, member, sibling), set(hashes)
    left = pair.unshared(s for s in pair.ours if edited or _hash(s) in wanted)
    return [name for name in left if name in wanted]


class _Pair:
    def __init__(self, facts: Facts, member: Member, sibling: Member) -> None:
        # Late, so that a run whose answers are cached loads no aligner.
        from lockstep.siblings.align.alignment import Alignment
        from lockstep.source.families.units import read_unit

        self.alignment = Alignment(read_unit(facts, member), read_unit(facts, sibling))
        self.ours = self.alignment.a.statements
        self._paths = (member.path, sibling.path)
        self._spellings: dict[Statement, tuple[str, str]] = {}

    def within(self, reach: CoveredCode, *, widely: bool) -> tuple[Site, Site] | None:
        """The covered code and its place in the sibling, if the two differ.

        Code that the sibling has just before it counts: a comment on a deletion stands there.
        `widely` adds what it has just after, and the rest of a statement that is covered in part.
        """
        first = bisect_left(self.ours, reach.start + 1, key=lambda statement: statement.end)
        last = bisect_left(self.ours, reach.end, key=lambda statement: statement.start)
        covered = self.ours[first:last]
        if reach.statement_line and not widely:
            differing = next((s for s in covered if self._part_differs(s, reach)), None)
        else:
            differing = next(filter(self._differs, covered), None)
        if differing:
            earlier = reversed(self.ours[: first + covered.index(differing) + 1])
            theirs = next(filter(None, map(self.alignment.partner, earlier)), None)
        else:
            gaps = range(first, max(last + widely, first + 1))
            theirs = None if reach.statement_line else next(self._extra(gaps), None)
            if theirs is None:
                return None
        path, their_path = self._paths
        hunk = Site(path, reach.line, reach.symbol, end_line=reach.end_line)
        return hunk, theirs.site(their_path) if theirs else Site(their_path, 1)

    def unshared(self, statements: Iterable[Statement]) -> list[str]:
        differing = [s for s in statements if not s.is_closer and self._differs(s)]
        return sorted(
            {*map(_hash, differing), *filter(None, map(self._difference_hash, differing))}
        )

    def _difference_hash(self, ours: Statement) -> str | None:
        """A hash of the tokens that differ from its partner's. An edit to both keeps it."""
        theirs = self.alignment.partner(ours)
        if theirs is None:
            return None
        here, there = Counter(ours.tokens), Counter(theirs.tokens)
        own, lacking = sorted((here - there).elements()), sorted((there - here).elements())
        return short_hash(ours.symbol or "", *own, "", *lacking)[:8] if own or lacking else None

    def _differs(self, ours: Statement) -> bool:
        partner = self.alignment.partner
        theirs = partner(ours)
        if theirs is None or not self.alignment.is_shared(ours):
            return True
        if not ours.document.language.is_indented or ours.parent is None:
            return False
        # The same words, indented into another block.
        return ours.depth != theirs.depth and partner(ours.parent) is not theirs.parent

    def _part_differs(self, ours: Statement, reach: CoveredCode) -> bool:
        theirs = self.alignment.partner(ours)
        if theirs is None or self.alignment.is_shared(ours):
            return theirs is None
        aligned = self.alignment.aligned(ours.function)
        if ours not in self._spellings:
            self._spellings[ours] = (
                _joined(aligned.renamed([word.text for word in ours.spelled])),
                _joined(aligned.neutral([word.text for word in theirs.spelled])),
            )
        first, last = (
            bisect_left(ours.spelled, offset, key=lambda word: word.start)
            for offset in (reach.start, reach.end)
        )
        part = _joined(aligned.renamed([word.text for word in ours.spelled[first:last]]))
        here, there = self._spellings[ours]
        # An argument that both have may mark the place of one that was removed.
        return there.count(part) < here.count(part) or len(theirs.spelled) > len(ours.spelled)

    def _extra(self, gaps: range) -> Iterator[Statement]:
        """What only the sibling has, in the gaps before the statements at these positions."""
        alignment = self.alignment
        theirs = alignment.b.document.statements
        for position, step in (side for gap in gaps for side in ((gap - 1, 1), (gap, -1))):
            inside = 0 <= position < len(self.ours)
            partner = alignment.partner(self.ours[position]) if inside else None
            if partner is None or not 0 <= partner.index + step < len(theirs):
                continue
            beside = theirs[partner.index + step]
            # A function that only the sibling has is no trace of a removal from this one.
            if beside.function is partner.function and alignment.origin(beside) is None:
                yield beside


def _hash(statement: Statement) -> str:
    return short_hash(*statement.tokens)[:8]


def _joined(words: Iterable[str]) -> str:
    return "\0".join(("", *words, ""))
