"""Where else the tree has the old lines of a hunk, with the lines around them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from lockstep.siblings.align.sequences import Pairs, equal_pairs
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.siblings.search.index import Index
from lockstep.siblings.search.lines import SHAPE_LINES, Lines

CONTEXT = 10
"""Lines on either side of a hunk. Further away, most copies have gone their own way."""

_SLACK = 5
_MAX_SEEDS = 10
_MAX_PLACES = 400
"""A line that stands in more places is an idiom."""
_MIN_SIZE = {"keys": 4, "shapes": 12}
_MIN_SHARED = 3

Kind = Literal["keys", "shapes"]


class Hit(NamedTuple):
    """A place that looks like a hunk's old lines."""

    hunk: Hunk
    path: str
    lines: Lines
    pairs: dict[int, int]
    """For the lines in and around the hunk that stand there too, their positions there."""
    around: range
    """The lines that were looked for."""
    at: range
    """Where the hunk would go."""
    is_renamed: bool
    """Only the shapes of the lines are alike."""
    rivals: int
    """How many other places have the line that it was found by. It is one of them."""
    shared: int
    """How many of the lines around the hunk are there."""

    @property
    def share(self) -> float:
        return self.shared / max(len(self.around) - len(self.hunk.old), 1)

    @property
    def has_all_old_lines(self) -> bool:
        return not self.is_renamed and 0 < len(self.hunk.old) == self.run(self.hunk.old)

    def line(self, position: int, edited: Mapping[str, EditedFile]) -> int:
        """Where one of the lines of its file is after the change."""
        file, numbers = edited.get(self.path), self.lines.numbers
        return file.line_now(position) if file else numbers[min(position, len(numbers) - 1)]

    def run(self, positions: range) -> int:
        """For how many of these lines the two places keep in step."""
        if not positions or positions[0] not in self.pairs:
            return 0
        shift = self.pairs[positions[0]] - positions[0]
        return len(list(takewhile(lambda at: self.pairs.get(at) == at + shift, positions)))


class Lookup:
    def __init__(self, index: Index, hunks: Sequence[Hunk]) -> None:
        self.index = index
        kinds: tuple[Kind, ...] = ("keys", "shapes")
        self._places = {
            kind: index.places(kind, {key for hunk in hunks for _, key in _seeds(hunk, kind)})
            for kind in kinds
        }

    def hits(self, hunk: Hunk, *, is_indexed: bool) -> list[Hit]:
        """The most alike first. `is_indexed` says that the hunk's own old lines are among them."""
        found = self._found(hunk, is_indexed, lambda path: True)
        taken: dict[str, list[range]] = defaultdict(list)
        taken[hunk.file.path] += [hunk.old] * is_indexed
        best = []
        for hit in sorted(found, key=_rank):
            if not any(overlap(hit.at, other) for other in taken[hit.path]):
                taken[hit.path].append(hit.at)
                best.append(hit)
        return best

    def has_hits(self, hunk: Hunk, is_wanted: Callable[[str], bool], *, is_indexed: bool) -> bool:
        """Whether there may be any in the wanted files."""
        return any(self._found(hunk, is_indexed, is_wanted))

    def _found(
        self, hunk: Hunk, is_indexed: bool, is_wanted: Callable[[str], bool]
    ) -> Iterator[Hit]:
        found = (
            self._hit(hunk, path, seed, position, kind)
            for kind in self._places
            for path, seed, position in self._candidates(hunk, kind)
            if not (is_indexed and path == hunk.file.path and position == seed) and is_wanted(path)
        )
        return filter(None, found)

    def _candidates(self, hunk: Hunk, kind: Kind) -> Iterator[tuple[str, int, int]]:
        seen = set()
        for seed, key in _seeds(hunk, kind):
            places = self._places[kind].get(key, ())
            for path, position in places if len(places) <= _MAX_PLACES else ():
                if (path, position - seed) not in seen:
                    seen.add((path, position - seed))
                    yield path, seed, position

    def _hit(self, hunk: Hunk, path: str, seed: int, position: int, kind: Kind) -> Hit | None:
        lines, old = self.index.lines(path), hunk.old
        reach, slack = CONTEXT, _SLACK
        if path == hunk.file.path and abs(position - seed) < len(old) + CONTEXT + _SLACK:
            # Of two copies close together, each must not be matched with itself.
            reach, slack = min(max(abs(position - seed) - len(old), 0), CONTEXT), 0
        around = range(max(old.start - reach, 0), min(old.stop + reach, len(hunk.file.old.keys)))
        if seed not in around:
            return None
        first = max(around.start + position - seed - slack, 0)
        ours = getattr(hunk.file.old, kind)[around.start : around.stop]
        theirs = list(getattr(lines, kind)[first : around.stop + position - seed + slack])
        if len(set(ours).intersection(theirs)) < _MIN_SHARED:
            return None
        found = _outwards(ours, theirs, seed - around.start, position - first)
        spread = range(SHAPE_LINES if kind == "shapes" else 1)
        pairs = {around.start + i + n: first + j + n for i, j in found for n in spread}
        pairs = {i: j for i, j in pairs.items() if i in around and j < len(lines.keys)}
        at = _landing(old, pairs)
        rivals = max(len(self._places[kind][ours[seed - around.start]]) - 1, 1)
        if at is None:
            return None
        shared = len(pairs) - len(pairs.keys() & old)
        return Hit(hunk, path, lines, pairs, around, at, kind == "shapes", rivals, shared)


def overlap(first: range, second: range) -> bool:
    """A gap between two lines overlaps the ranges that it is in, and a gap next to it."""
    if first and second:
        return first.start < second.stop and second.start < first.stop
    return first.start <= second.stop + (not second) and second.start <= first.stop + (not first)


def _rank(hit: Hit) -> float:
    """Shapes match more easily than lines, so they count only where lines do much worse."""
    return -len(hit.pairs) * (0.4 if hit.is_renamed else 1)


def _seeds(hunk: Hunk, kind: Kind) -> Iterator[tuple[int, int]]:
    """The telling lines that a hunk replaces, or else those beside it, with their keys."""
    old, keys = hunk.old, getattr(hunk.file.old, kind)
    near = range(max(old.start - 2, 0), min(old.stop + 2, len(keys)))
    sizes = dict(zip(near, hunk.file.sizes(near)[kind == "shapes"], strict=False))

    def telling(positions: Sequence[int]) -> list[int]:
        return [at for at in positions if sizes.get(at, 0) >= _MIN_SIZE[kind]]

    inside = telling(old)
    beside = telling(range(old.start - 2, old.start))[-1:] + telling((old.stop, old.stop + 1))[:1]
    return ((at, keys[at]) for at in inside[:: len(inside) // _MAX_SEEDS + 1] or beside)


def _outwards(ours: Sequence[int], theirs: Sequence[int], seed: int, there: int) -> Pairs:
    """Repetitive code matches in many ways, so each side is matched outwards from the seed."""
    up = equal_pairs(ours[:seed][::-1], theirs[:there][::-1])
    down = equal_pairs(ours[seed:], theirs[there:])
    above = [(seed - 1 - i, there - 1 - j) for i, j in reversed(up)]
    return above + [(seed + i, there + j) for i, j in down]


def _landing(old: range, pairs: dict[int, int]) -> range | None:
    if inside := [pairs[position] for position in old if position in pairs]:
        return range(inside[0], inside[-1] + 1)
    if old:
        return None
    if old.start - 1 in pairs:
        return range(pairs[old.start - 1] + 1, pairs[old.start - 1] + 1)
    return range(pairs[old.start], pairs[old.start]) if old.start in pairs else None
