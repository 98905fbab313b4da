"""From places that look alike by their lines to pairs of statements, fit for the aligner."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename
from typing import NamedTuple

from lockstep.core.groups import grouped
from lockstep.siblings.changes.comparison import EditMatch
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.search.resemblance import Candidate
from lockstep.source.families import naming
from lockstep.source.families.sets import Member
from lockstep.source.families.units import Excerpt, extent
from lockstep.source.model import Document, Function, Statement

_MARGIN = 4
_DRIFT = 30
_MAX_MARKS = 2


class Spot(NamedTuple):
    """The edits of one hunk in one function, and the statements of a copy around their place."""

    candidate: Candidate
    edits: list[Edit]
    ours: range
    theirs: range
    root: Function | None
    their_root: Function | None
    pairs: list[tuple[Statement, Statement]]
    """The statements of the lines that both have, those nearest to the hunk first."""

    @property
    def members(self) -> tuple[Member, Member]:
        hit = self.candidate.hit
        ours, theirs = (root.name if root else None for root in (self.root, self.their_root))
        return Member(hit.hunk.file.path, "", ours), Member(hit.path, "", theirs)


def spots(
    candidate: Candidate, edits: list[Edit], source: Revision, copy: Document
) -> Iterator[Spot]:
    hit, document = candidate.hit, source.before.document
    numbers, hunk = hit.hunk.file.old.numbers, hit.hunk.old
    nearest = sorted(
        hit.pairs.items(), key=lambda pair: max(hunk.start - pair[0], pair[0] - hunk.stop + 1)
    )
    found = (
        (statement_on(document, numbers[i]), statement_on(copy, hit.lines.numbers[j]))
        for i, j in nearest
    )
    pairs = [(ours, theirs) for ours, theirs in found if ours and theirs]
    for root, inside in grouped(edits, source.function_before).items():
        near = [pair for pair in pairs if pair[0].function is root]
        their_root = near[0][1].function if near else None
        if near and bool(root) == bool(their_root):
            near = [pair for pair in near if pair[1].function is their_root]
            edited = [edit.old.index for edit in inside if edit.old]
            ours, theirs = ([pair[side].index for pair in near] for side in (0, 1))
            yield Spot(
                candidate, inside, _hull(ours + edited), _hull(theirs), root, their_root, near
            )


def hints(chain: list[Spot], source: Revision, copy: Revision) -> dict[Edit, EditMatch]:
    """Where the lines alone put each edit."""
    found = {}
    for spot in chain:
        ours, theirs = source.now(spot.pairs[0][0]), copy.now(spot.pairs[0][1])
        for edit in spot.edits:
            if edit.old:
                same = next((copy.now(b) for a, b in spot.pairs if a is edit.old), None)
                if same and same.kind == edit.old.kind:
                    found[edit] = EditMatch("similar", "missing", same, tuple(edit.token_edits))
            elif ours and theirs and not spot.candidate.hit.hunk.old:
                is_after = ours.index < edit.statement.index
                found[edit] = (
                    EditMatch("similar", after=theirs)
                    if is_after
                    else EditMatch("similar", before=theirs)
                )
    return found


def statement_on(document: Document, line: int) -> Statement | None:
    """The first that a line is part of, unless that only closes a block."""
    start, statements = document.line_starts[line - 1], document.statements
    first = bisect_left(statements, start + 1, key=lambda statement: statement.end)
    on_line = [statement for statement in statements[first : first + 2] if statement.line <= line]
    return next((statement for statement in on_line if statement.kind != "close"), None)


def chains(found: Iterable[Spot]) -> list[list[Spot]]:
    """The spots of each copy. Two functions may share several, as a block and its repeats do."""
    by_functions: dict[object, list[list[Spot]]] = defaultdict(list)
    for spot in sorted(
        found, key=lambda spot: (spot.candidate.hit.hunk.old.start, spot.theirs.start)
    ):
        known = by_functions[spot.root, spot.their_root]
        fitting = [chain for chain in known if _follows(chain, spot)]
        if fitting:
            min(fitting, key=lambda chain: _drift(chain[-1], spot)).append(spot)
        else:
            known.append([spot])
    return [chain for known in by_functions.values() for chain in known]


def excerpts(
    chain: list[Spot], source: Revision, copy: Document, *, is_only: bool
) -> tuple[Excerpt, Excerpt]:
    """`is_only` says that the two functions have no other copy in common."""
    first, document = chain[0], source.before.document
    is_same = _is_one_function(first)
    bounds = (
        extent(first.root, len(document.statements)),
        extent(first.their_root, len(copy.statements)),
    )
    ours = _widened([spot.ours for spot in chain], bounds[0])
    theirs = _widened([spot.theirs for spot in chain], bounds[1])
    if is_same:
        ours, theirs = _apart(ours, theirs, chain)
    elif is_only and first.root and _has_edits_outside(source, first.root, ours):
        ours, theirs = bounds
    hit = first.candidate.hit
    named = members((hit.hunk.file.path, hit.path), (first.root, first.their_root))
    return (
        Excerpt(named[0], document, first.root, ours),
        Excerpt(named[1], copy, first.their_root, theirs),
    )


def members(
    paths: tuple[str, str], roots: tuple[Function | None, Function | None] = (None, None)
) -> list[Member]:
    """Each is called by the least that tells it from the other."""
    functions = [root.name if root else "" for root in roots]
    short = [root.short_name if root else "" for root in roots]
    options = (short, list(map(basename, paths)), functions, list(paths))
    names = next((o for o in options if all(o) and o[0] != o[1]), ["the edited place", "this copy"])
    own = naming.own_words([f"{basename(p)}::{f}" for p, f in zip(paths, functions, strict=True)])
    if max(map(len, own)) > _MAX_MARKS:  # Unrelated names say nothing of how the code differs.
        own = [list(filter(naming.ARCHITECTURE.fullmatch, words)) for words in own]
    return [
        Member(path, name, function or None, naming.marks("", words))
        for path, name, function, words in zip(paths, names, functions, own, strict=True)
    ]


def _is_one_function(spot: Spot) -> bool:
    hit = spot.candidate.hit
    names = [root and root.name for root in (spot.root, spot.their_root)]
    starts = [root and root.first for root in (spot.root, spot.their_root)]
    return hit.path == hit.hunk.file.path and names[0] == names[1] and starts[0] == starts[1]


def _has_edits_outside(source: Revision, root: Function, span: range) -> bool:
    edited = (edit for edit in source.edits if source.function_before(edit) is root)
    part = source.within(Excerpt(source.before.member, source.before.document, root, span))
    return not all(map(part.holds, edited))


def _follows(chain: list[Spot], spot: Spot) -> bool:
    last, hit = chain[-1].candidate.hit, spot.candidate.hit
    if last.hunk.old.start >= hit.hunk.old.start or last.at.start >= hit.at.start:
        return False
    if _is_one_function(spot):
        # The two must not reach into each other.
        first = chain[0].candidate.hit
        if first.at.start <= hit.hunk.old.stop and first.hunk.old.start <= hit.at.stop:
            return False
    return _drift(chain[-1], spot) <= _DRIFT + (hit.at.start - last.at.start) / 2


def _drift(earlier: Spot, later: Spot) -> int:
    first, second = earlier.candidate.hit, later.candidate.hit
    return abs(second.at.start - first.at.start - second.hunk.old.start + first.hunk.old.start)


def _hull(positions: list[int]) -> range:
    return range(min(positions), max(positions) + 1)


def _widened(spans: list[range], bounds: range) -> range:
    start, stop = min(s.start for s in spans) - _MARGIN, max(s.stop for s in spans) + _MARGIN
    return range(max(start, bounds.start), min(stop, bounds.stop))


def _apart(ours: range, theirs: range, chain: list[Spot]) -> tuple[range, range]:
    """Two copies in one function share out the statements between them."""
    if ours.stop <= theirs.start or theirs.stop <= ours.start:
        return ours, theirs
    here, there = (
        _hull([at for spot in chain for at in getattr(spot, side)]) for side in ("ours", "theirs")
    )
    if here.stop <= there.start:
        middle = (here.stop + there.start) // 2
        return range(ours.start, middle), range(middle, theirs.stop)
    if there.stop <= here.start:
        middle = (there.stop + here.start) // 2
        return range(middle, ours.stop), range(theirs.start, middle)
    return here, there
